#!/usr/bin/env bash
# `make gpu-check`: builds, checks every GPU or those in $DEVICES, and prints the report.
source "$(dirname "$0")/common.sh"

# The build counts towards the eight minutes, unless it leaves the check less than three.
most_seconds=470 least_seconds=180
report=$YOKE_BUILD/gpu-check.md
cache=$YOKE_BUILD/gpu-check-cache

configure "$YOKE_BUILD"
build "$YOKE_BUILD" gpu_check

# Every kernel is compiled anew, and the user's caches are left alone.
rm -rf "$cache" "$report"
export YOKE_CACHE_DIR=$cache/yoke POCL_CACHE_DIR=$cache/pocl CUDA_CACHE_PATH=$cache/cuda
unset YOKE_DEVICE_FLOAT64 YOKE_DEVICE_GUARDS YOKE_DEVICE_SHAPE

seconds=$((most_seconds - SECONDS > least_seconds ? most_seconds - SECONDS : least_seconds))
status=0
"$YOKE_BUILD/bench/gpu_check" "$report" "$seconds" "${DEVICES:-}" || status=$?
cat "$report"
say "The report is in $report"
exit "$status"
