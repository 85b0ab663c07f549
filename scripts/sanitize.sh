#!/usr/bin/env bash
# Runs the C tests under sanitizers: `scripts/sanitize.sh address,undefined [CTEST OPTION..]`.
# With `fuzzer-no-link` among them, clang builds them, and a short run of the fuzzers follows.
source "$(dirname "$0")/common.sh"
source scripts/devices.sh

(($#)) || die "name the sanitizers, such as address,undefined or thread"
folder=$YOKE_BUILD/sanitize-${1//,/-}

# gcc 12's sanitizers crash at start-up under the address randomisation of newer kernels.
if [[ -z ${YOKE_FIXED_ADDRESSES:-} ]] && setarch "$(uname -m)" -R true 2>/dev/null; then
    YOKE_FIXED_ADDRESSES=1 exec setarch "$(uname -m)" -R scripts/sanitize.sh "$@"
fi

prepare_devices
if [[ $1 == *fuzzer-no-link* ]]; then
    install_packages clang libclang-rt-dev || true
    cmake_flags+=(-DCMAKE_C_COMPILER=clang)
fi
# Sanitizers and low levels of optimisation both make gcc warn falsely.
configure "$folder" -DYOKE_SANITIZE="$1" -DCMAKE_C_FLAGS_RELEASE=-O1 -DYOKE_WERROR=OFF
# Tests ask for impossible amounts of memory, and expect an error rather than an abort.
# PoCL's compiler gives its thread a signal stack, which ASan would then free as its own.
export ASAN_OPTIONS=allocator_may_return_null=1:use_sigaltstack=0 UBSAN_OPTIONS=print_stacktrace=1
# It can also misjudge where a loaded library's thread-local storage lies, and its leak check then
# crashes now and then.
ASAN_OPTIONS+=:intercept_tls_get_addr=0
export TSAN_OPTIONS=allocator_may_return_null=1:halt_on_error=1
export LSAN_OPTIONS="suppressions='$PWD/scripts/leaks.supp':print_suppressions=0"
# Kernels are not instrumented, so those that `make test` compiled will do.
export POCL_CACHE_DIR=$YOKE_BUILD/tests/cache/pocl
YOKE_TEST_QUICK=1 run_c_tests "$folder" "${@:2}"
[[ $1 == *fuzzer-no-link* ]] || exit 0
build "$folder" fuzz_parsers
scripts/fuzz.sh --short --program "$folder/tests/fuzz/fuzz_parsers"
