# shellcheck shell=bash
# Shared by the tests of real applications. Each runs on 4 ranks, untraced and then traced.
source "$(dirname "${BASH_SOURCE[0]}")/../support/test.sh"
source "$(dirname "${BASH_SOURCE[0]}")/../paths/unwinding.sh"

RANKS=4

# need_same_mpi BINARY: skips the test unless the application is installed and uses the tracer's MPI.
need_same_mpi() {
    [[ -e $1 ]] || skip "${1:-the application} is not installed"
    [[ $(mpi_library_of "$1") -ef $(mpi_library_of "$TEST_BUILD_DIR/example/halo") ]] || skip "$1 is built for another MPI"
}

run_counted() {
    run_preloaded "$TEST_BUILD_DIR/tests/lib/libcall_counter.so:$TEST_TRACER" "$@"
}

# expect_usual_results: calls the test's own `results RUNNER` twice, and stays beside the trace.
expect_usual_results() {
    enter_directory untraced
    results run_untraced >results.txt
    enter_directory traced
    results run_counted >results.txt
    expect_same_files results.txt ../untraced/results.txt
}

# expect_true_paths: calls `results` once more, and compares each call's path with a full unwind.
expect_true_paths() {
    enter_directory unwound
    JOB_TIMEOUT=240 results run_unwound >/dev/null
    expect_paths "$(dumpi info --format json . | jq '[.calls[].recorded] | add')"
    cd ../traced || return
}

# Of lines that start with a function's name, and then may have a number of calls.
tally() {
    awk '{ count[$1] += $2 ~ /^[0-9]+$/ ? $2 : 1 } END { for (name in count) print name, count[name] }' | sort
}

# Prints each line's function, and for folded calls their number. jq would take a minute over a million calls.
calls_in_dump() {
    awk '{ match($0, /"call":"[^"]*/); name = substr($0, RSTART + 8, RLENGTH - 8)
        print name, match($0, /"folded":[0-9]+/) ? substr($0, RSTART + 9, RLENGTH - 9) : 1 }'
}

# expect_every_call: each rank's trace has each function as often as the counter saw it.
expect_every_call() {
    local rank
    for ((rank = 0; rank < RANKS; rank++)); do
        sort -o counted.$rank counted.$rank
        dumpi dump --format jsonl --ranks $rank . | calls_in_dump | tally >traced.$rank
        expect_same_files traced.$rank counted.$rank
    done
}

# expect_all_matched: every message and collective has its partners, and every byte sent is received.
expect_all_matched() {
    expect_match "$(list_events totals .)" \
        '^messages [1-9][0-9]* none 0 unknown 0 sent ([0-9]+) received ([0-9]+) collectives [0-9]+ mismatched 0 unknown 0$'
    expect_equal "${BASH_REMATCH[2]}" "${BASH_REMATCH[1]}" "bytes received"
}

# expect_sst_reads_all_but [NEWER_CALL...]: sst-dumpi finds every call that it has a label for.
expect_sst_reads_all_but() {
    with_peer sst || return 0
    local rank=0 file
    for file in *.bin; do
        "$TEST_PEER_DIR/bin/dumpi2ascii" "$file" | grep ' entering at walltime ' | tally >sst.$rank
        grep -vwFf <(printf '%s\n' "${@:-none}") counted.$rank >classic.$rank
        expect_same_files sst.$rank classic.$rank
        ((++rank))
    done
    expect_equal $rank $RANKS "files read by sst-dumpi"
}

# expect_simulation [POINT_TO_POINT_BYTES]: the flat run passes the checker, and a replay delivers just what it sends.
expect_simulation() {
    local said totals replay
    said=$(dumpi flatten . -o flat/ 2>&1 >/dev/null)
    expect_equal "$said" "" "what flatten left out"
    totals=$(rendezvous flat | awk '$1 == "total" { print $2, $3 }')
    expect_match "$totals" '^[1-9]'
    have_feature simgrid || return 0
    replay=$(dumpi replay --format json . 2>&1)
    expect_match "$replay" '^\{' "the replay"
    expect_equal "$(jq -r '"\(.messages_sent) \(.bytes_sent), \(.messages) \(.bytes), \(.unmatched)"' <<<"$replay")" \
        "$totals, $totals, 0" "sent, delivered and unmatched"
    [[ ! ${1:-} ]] || expect_equal "$(jq .point_to_point.bytes <<<"$replay")" "$1"
}
