#!/usr/bin/env bash
# `make bench`: sets up the peers, builds, and hands its arguments to `python -m bench`.
source "$(dirname "$0")/common.sh"

install_packages "${build_packages[@]}" python3 python3-venv time || true
if [[ " $* " == *\ --suite[\ =]devices\ * ]]; then
    install_packages "${opencl_packages[@]}" || true
    environment="test"
    python_environment test tests/requirements.txt
    scripts/build.sh
    build "$YOKE_BUILD" cuda_double
elif [[ " $* " == *\ --suite[\ =]tracing\ * ]]; then
    environment="test"
    python_environment test tests/requirements.txt
    scripts/build.sh
else
    install_packages dataset-fashion-mnist || true
    install_packages libstarpu-dev || true
    install_packages liblemon-dev g++ || true
    environment=bench
    python_environment bench bench/requirements.txt
    scripts/build.sh
fi
exec "$YOKE_BUILD/venv-$environment/bin/python" -m bench "$@"
