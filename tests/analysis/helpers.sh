# shellcheck shell=bash
# What the tests of the analyses share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# timed_run NAME SCRIPT...: moves to a new directory and writes a run there, with a rank for each SCRIPT. That is
# calls between MPI_Init and MPI_Finalize, with semicolons between them; see simulate/script.awk for the defaults.
# A call with "@FROM-TO" lasts that long, in microseconds after the return from MPI_Init. Other calls take
# no time, and come straight after the one before.
timed_run() {
    enter_directory "$1"
    shift
    printf '%s\n' "$@" | awk -f "$TEST_DIR/../simulate/script.awk" | awk -f "$TEST_DIR/../analysis/times.awk" | scripted_trace t $#
}

# ask COMMAND FILTER [OPTION...]: about the run in this directory. `us` turns nanoseconds into microseconds.
ask() {
    dumpi "$1" --format json "${@:3}" . | jq --raw-output --compact-output "def us: . / 1000; $2"
}

# expect_answer COMMAND FILTER EXPECTED [OPTION...]
expect_answer() {
    expect_equal "$(ask "$1" "$2" "${@:4}")" "$3" "$2 of $1 ${*:4}"
}

# expect_caveats COMMAND IDS [OPTION...]
expect_caveats() {
    expect_answer "$1" '[.caveats[].id] | join(" ")' "${@:2}"
}

# expect_sums_of_dump TRACE [OPTION...]
expect_sums_of_dump() {
    expect_equal "$(dumpi stats --format json "${@:2}" "$1" | jq -cS '.calls | map_values([.count, .time_ns // 0])')" \
        "$(query_trace "$1" 'group_by(.call) | map({key: .[0].call, value: [(map(.folded // 1) | add),
            (map((.end_ns // .start_ns // 0) - (.start_ns // 0)) | add)]}) | from_entries' "${@:2}")" "sums of $*"
}
