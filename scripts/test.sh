#!/usr/bin/env bash
# `make test`: the C tests, the Python tests, then the NEON kernels under emulation.
source "$(dirname "$0")/common.sh"
source scripts/aarch64.sh
source scripts/devices.sh

install_packages "${build_packages[@]}" libcmocka-dev g++ python3 python3-venv zstd || true
install_packages chromium || true
prepare_devices
python_environment test tests/requirements.txt
pytest=("$YOKE_BUILD/venv-test/bin/python" -m pytest -q -rs)

configure "$YOKE_BUILD"
build "$YOKE_BUILD" all test_programs
say "C tests"
run_c_tests "$YOKE_BUILD"
say "Python tests"
"${pytest[@]}" -n "$CMAKE_BUILD_PARALLEL_LEVEL" tests --ignore tests/aarch64

[[ $(uname -m) == x86_64 ]] || exit 0
if configure_aarch64; then
    build "$cross" all test_programs
    say "NEON kernels, under qemu-user"
    # The cross build has no drivers, so its device tests may skip.
    YOKE_STRICT='' YOKE_TEST_QUICK=1 run_c_tests "$cross" -L '^(math|jobs/kmeans|jobs/knn)$'
    "${pytest[@]}" tests/aarch64
else
    skip "the NEON tests need gcc-aarch64-linux-gnu, qemu-user and cmocka's source from apt"
fi
