#!/usr/bin/env bash
# Threads learn the same paths and different ones at once, and their calls are merged.
source "$(dirname "$0")/../support/test.sh"
source "$(dirname "$0")/unwinding.sh"

calls=$(DUMPI_MEMBUF_SIZE=16384 run_unwound 1 awkward_stacks threads)
expect_paths $((calls + 2))
