#!/usr/bin/env bash
# The job outlives whatever is done to its files, and its own bus errors are as they are untraced.
source "$(dirname "$0")/safety.sh"

export UCX_HANDLE_ERRORS=none ASAN_OPTIONS=$ASAN_OPTIONS:handle_sigbus=0

# tamper NAME COMMAND SIGBUS LATER_CALLS: runs the command after 100,010 calls to MPI_Wtime.
tamper() {
    enter_directory "$1"
    DUMPI_FILEROOT=trace/run traced_alone safety_mishap run "${@:2}"
    expect_success
}

# The buffer holds fewer than 20,000 calls.
expect_salvaged() {
    expect_one_warning "was truncated. The job goes on"
    dumpi recover trace >/dev/null
    dumpi check trace >/dev/null
    expect_between "$(count_calls trace --calls Wtime 2>/dev/null)" 80000 "$1" "calls kept"
    expect_contains "$(dumpi info trace 2>&1)" "cut short"
}

for action in inherited default caught blocked; do
    tamper "truncated_$action" "truncate --size 0 trace/*.live" $action 50000
    expect_salvaged 100010
done
tamper truncated_last "truncate --size 0 trace/*.live" default 0
expect_salvaged 100010
# These spare the mapped part.
tamper shortened "truncate --size -50 trace/*.live" default 50000
expect_salvaged 150010
tamper shortened_last "truncate --size -50 trace/*.live" default 0
expect_salvaged 100010

for victim in trace "trace/*.bin" "trace/*.live"; do
    tamper "deleted${victim#*.}" "rm -r $victim" default 50000
    expect_one_warning "was deleted while the job ran, and is written again"
    expect_equal "$(suffixes) $(count_calls trace --calls Wtime)" "bin meta 150010"
    expect_sound trace
done
tamper replaced "rm -r trace && touch trace" default 50000
expect_one_warning "was deleted while the job ran, and cannot be written again: Not a directory"

enter_directory own
for outcome in default:135 blocked:135 caught:77; do
    traced_alone safety_mishap bus_error "${outcome%:*}"
    expect_equal "$status" "${outcome#*:}" "status after a bus error that is $outcome"
done
