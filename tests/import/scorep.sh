#!/usr/bin/env bash
# OTF2 archives as Score-P and APEX write them; see like_scorep.c.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature otf2

# import_mode MODE: sets `said` to the import's messages.
import_mode() {
    enter_directory "$1"
    like_scorep "$1" archive
    import archive
    said=$errors
}

# answer COMMAND FILTER [OPTION...]
answer() {
    dumpi "$1" --format json "${@:3}" back | jq --raw-output --compact-output "$2"
}

# The middle rank's part in a scan could be either size, so it has none.
for mode in apart in_place; do
    import_mode $mode
    expect_equal "$(query_trace back '[.[].args | .count, .sendcount, .recvcount | numbers] | [unique, length]')" "[[1200],36]"
    expect_contains "$(dumpi check --strict back)" "matched: 0 messages, 6 collectives"
    expect_contains "$(dumpi stats back)" "which collectives used MPI_IN_PLACE"
done
import_mode one_double
expect_equal "$(query_trace back '[.[].args.count | numbers]') $(caveats stats)" "[8,8,8,8,8] "

for mode in pause lost_send; do
    import_mode $mode
    expect_contains "$said" "what happened while measurement was off"
    expect_equal "$(answer waits '[.efficiency, (.by_rank[3] | .paused_ns, .compute_ns), .caveats[0].id]')" '[null,1000000000,3000,"filtered"]'
    expect_equal "$(caveats stats)" filtered
    capture dumpi check --strict back
    expect_match "$status $output" "^0 matched: $([[ $mode == pause ]] && echo "1 message" || echo "0 messages"), 1 collective"
    ! have_feature simgrid ||
        expect_equal "$(answer replay '[(.predicted_ns / 1e6 | round), .computation_ns, .caveats[].id]')" '[1000,4000,"filtered"]'
done
expect_contains "$said" "one end of some messages"

for mode in mislabelled regions; do
    import_mode $mode
    expect_equal "$(answer stats '.by_region | map([.name, .visits, .total_ns]) | sort' --by region)" '[["last",5,5000],["task",5,5000]]'
    expect_equal "$(caveats stats)" "$([[ $mode == regions ]] || echo imported)"
done
expect_equal "$(answer waits .findings)" '["the trace has no MPI call, so nobody is seen to wait"]'
! have_feature simgrid || expect_equal "$(answer replay '[.predicted_ns, .recorded_ns]')" "[1000003000,1000003000]"

import_mode stream
expect_equal "$(query_trace back 'map(select(.name == "kernel") | [.rank, .thread]) | unique')" "[[2,1]]"
import_mode stray_stream
expect_contains "$said" "accelerator streams, which are left out"
expect_contains "$(dumpi info back)" "accelerator streams, which are left out"
