#!/usr/bin/env bash
# Usage: claims.sh RANKS PROGRAM
# For a program that says itself what its trace must hold.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_untraced_success "$@"
run_traced "$@"
expect_records
