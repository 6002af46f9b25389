# shellcheck shell=bash
# What the tests of flatten, replay and the export to SimGrid share. They source this in place of support/test.sh.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# scripted_run NAME SCRIPT...: moves to a new directory and writes a run of one rank per SCRIPT to ./t.
# A SCRIPT is calls of scripted_trace between MPI_Init and MPI_Finalize, with semicolons between them. A call
# is on the world, in bytes and with tag 0 unless it says otherwise. A SCRIPT that ends in "!" is killed there.
scripted_run() {
    enter_directory "$1"
    shift
    mkdir t
    printf '%s\n' "$@" | awk -f "$TEST_DIR/script.awk" | scripted_trace t/t $#
}

# judge [OPTION...]: flattens ./t into ./f. Sets `verdict` to the checker's report and `errors` to the messages.
judge() {
    capture dumpi flatten --force "$@" t -o f/f
    expect_equal "$status" 0 "status of flatten $*, which said '$errors'"
    verdict=$(rendezvous f)
}

# found KIND [COLUMN]: the rest of the verdict's lines of that kind with commas between them, or one column of them.
found() {
    awk -v kind="$1" -v column="${2:-0}" '$1 == kind {
        text = text (text == "" ? "" : column ? " " : ", ") (column ? $(column + 1) : substr($0, length(kind) + 2))
    } END { print text }' <<<"$verdict"
}

gaps() { found rank 2; }
received() { found rank 3; }
heard() { found rank 4; }

# flat_calls RANK: that rank's calls in ./f between the first and the last, without "MPI_".
flat_calls() {
    query_trace f '.[1:-1] | map(.call[4:]) | join(" ")' --ranks "$1"
}

# replayed FILTER [OPTION...]: applies a jq FILTER to the replay of ./t.
replayed() {
    dumpi replay --format json "${@:2}" t | jq --raw-output --compact-output "$1"
}

# expect_replay_delivers MESSAGES BYTES: of ./t, with no complaint.
expect_replay_delivers() {
    have_feature simgrid || return 0
    capture_allowing 0 dumpi replay --format json t
    expect_equal "$(jq -r '"\(.messages) \(.bytes) \(.messages_sent) \(.bytes_sent) \(.unmatched)"' <<<"$output")$errors" \
        "$1 $2 $1 $2 0" "the replay in $PWD"
}

# smpi_replay DIRECTORY RANKS: prints the simulated time in ns. Every send waits for its receive.
smpi_replay() {
    local log
    log=$(timeout 60 smpirun -np "$2" -platform "$1/platform.xml" -hostfile "$1/hosts.txt" -replay "$1/list.txt" \
        --cfg=smpi/send-is-detached-thresh:0 2>&1) || fail "smpirun failed: $log"
    expect_lacks "$log" Deadlock
    expect_match "$log" 'Simulation time ([0-9]+)\.([0-9]{6})'
    echo $((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]}000))
}
