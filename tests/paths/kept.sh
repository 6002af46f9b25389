#!/usr/bin/env bash
# Paths outlive SIGKILL, the flight recorder and packing, and seeking finds them.
source "$(dirname "$0")/../support/test.sh"
source "$(dirname "$0")/unwinding.sh"

# The random stacks, MPI_Init, two calls that set an attribute, and the one that is killed.
all=$((4000 + 4))
export DUMPI_MEMBUF_SIZE=16384
for format in classic $(have_feature zstd && echo packed); do
    enter_directory "$format"
    DUMPI_FORMAT=$format allowing "$ANY_STATUS" run_unwound 1 awkward_stacks killed &>/dev/null && fail "it was not killed"
    expect_file ./*.live
    expect_paths $all
    expect_equal "$(query_trace . '.[-1] | [.call, .unfinished]' 2>/dev/null)" '["MPI_Comm_delete_attr",true]'
    dumpi recover . >/dev/null
    expect_paths $all
done

enter_directory flight
DUMPI_FLIGHT_RECORDER=1 allowing "$ANY_STATUS" run_unwound 1 awkward_stacks killed 30000 &>/dev/null && fail "it was not killed"
kept=$(count_calls . 2>/dev/null)
expect_between "$kept" 10000 29000 "calls that the flight recorder has kept"
expect_paths "$kept"
dumpi recover . >/dev/null
expect_paths "$kept"
have_feature zstd || exit 0
dumpi pack . -o packed/ >/dev/null
mv packed/*.bin .
expect_paths "$kept"
