#!/usr/bin/env bash
# `make`: builds with what the machine has.
source "$(dirname "$0")/common.sh"

configure "$YOKE_BUILD"
build "$YOKE_BUILD"
