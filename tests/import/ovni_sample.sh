#!/usr/bin/env bash
# The traces that ovni's own library wrote, against what ovnidump lists.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_feature jansson
sample=$TEST_PEER_DIR/ovni-sample

import "$sample/v3"
for rank in 0 1; do
    listed=$(awk -v loom="loom.node$rank/" 'index($3, loom) != 1 { next }
        $4 == "enters" || $4 == "push" { start = $1 }
        $4 == "leaves" { print substr($5, 1, length($5) - 2) "@" start "-" $1 }
        $4 == "pop" { print "MPI_Comm_split@" start "-" $1 }' "$sample/v3.ovnidump.txt" | xargs)
    expect_equal "$(spans --ranks $rank)" "$listed"
done
expect_equal "$(count_calls back)" 11

import "$sample/v1"
expect_contains "$errors" "imported 0 records of 2 ranks"
