#!/usr/bin/env bash
# Folding by the real clock, and with the settings that bear on it.
source "$(dirname "$0")/helpers.sh"

# poll_with NAME SETTING...: the counts are the program's own.
poll_with() {
    enter_directory "$1"
    traced_alone env "${@:2}" poller 4 40
    expect_success
    expect_equal "$(warnings "$errors")" ""
    expect_sound . 2>check.txt
    expect_as_in_ledger unlike_counts
}

expect_folds() {
    expect_between "$(check_folds ./*.bin | jq .folded)" 100000 "$(calls_in_ledger)" "folded calls in $PWD"
}

poll_with default
expect_folds
poll_with no_paths DUMPI_CALLSITES=disable
expect_folds
poll_with wall_only DUMPI_TIMESTAMP=wall DUMPI_STATUSES=disable
expect_folds
poll_with untimed DUMPI_TIMESTAMP=none
if have_feature zstd; then
    poll_with packed DUMPI_FORMAT=packed
    expect_folds
fi

# A filter leaves out failed polls, rather than folding them.
enter_directory filtered
traced_alone env DUMPI_MPI_DEFAULT=success poller 4 40
expect_equal "$(info_of . .calls_folded)" 0 "folded calls with a filter"
expect_equal "$(info_of . .calls_made)" "$(info_of ../default .calls_made)" "calls made"

# A bare loop is its first 100,000 polls and little else, or all of them if they have counters.
enter_directory bare
traced_alone call_loop iprobe 2000000
expect_equal "$(info_of . '.calls.MPI_Iprobe | [.made, .recorded + .folded]')" "[2000000,2000000]"
expect_between "$(info_of . .calls.MPI_Iprobe.recorded)" 100001 120000 "single polls"
check_folds ./*.bin >/dev/null

need_feature papi
COUNTER=$TEST_BUILD_DIR/tests/lib/libsoftware_counter.so
[[ -e $COUNTER ]] || skip "PAPI's library of software events is not installed"
enter_directory counted
DUMPI_PAPI=sde:::bench::ticks alone "$TEST_TRACER:$COUNTER" call_loop iprobe 120000
expect_equal "$(info_of . '[.traces[0].counters[], .calls.MPI_Iprobe.recorded]')" '["sde:::bench::ticks",120000]'
