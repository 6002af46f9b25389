#!/usr/bin/env bash
# Heph traces of other programs, and damaged and restricted exports.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Children come first. Stream 9 loses two events.
{
    heph_event 7 0 0 10 20 child
    heph_event 9 4294967295 5 1 2 other
    heph_event 7 1 0 20 20 instant
    heph_event 7 2 0 20 30 child
    heph_event 9 0 6 2 4 other
    heph_event 7 3 0 10 30 parent
    heph_event 9 3 5 5 6 other
} >foreign
import foreign
expect_contains "$errors" "stream 9: the counters show 2 lost events"
expect_lacks "$errors" "stream 7"
expect_equal "$(spans --ranks 0)" "+parent@10 +child@10 -child@20 +child@20 +instant@20 -instant@20 -child@30 -parent@30"
expect_equal "$(query_trace back 'map(.thread) | join("")' --ranks 1)" 001100
expect_contains "$(caveats stats)" damaged

heph_event 7 4 0 9 8 backwards >>foreign
refused foreign "offset 332: the event has impossible times"

sample_run
dumpi convert --to heph t -o whole
head -c -5 whole >short
refused short "the file ends within this packet"
expect_contains "$errors" "--salvage"
try_import short --salvage
expect_equal "$status $(count_calls back)" "1 26"

# Cuts out rank 0's only MPI_Isend.
start=$(($(grep -abo MPI_Isend whole | cut -d: -f1) - 42))
size=$(od -An -tu4 --endian=big -j $((start + 4)) -N4 whole)
{ head -c $start whole && tail -c +$((start + size + 1)) whole; } >holed
import holed
expect_contains "$errors" "rank 0: the counters show 1 lost event"
expect_equal "$(count_calls back)" 26

dumpi convert --to heph --restricted t -o restricted
import restricted
expect_contains "$errors" "does not tell: the calls' arguments"
expect_equal "$(call_names back 1)" "$(call_names t 1)"
