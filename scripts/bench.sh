#!/usr/bin/env bash
# `make bench`: sets up the peers, builds, and hands its arguments to `python -m bench`.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" python3 python3-venv time || true
install_packages dataset-fashion-mnist || true
install_packages libstarpu-dev || true
python_environment bench bench/requirements.txt
scripts/build.sh
exec "$YOKE_BUILD/venv-bench/bin/python" -m bench "$@"
