#!/usr/bin/env bash
# Matching of messages, on runs whose every call is known. An operation is RANK#NUMBER, in posting order.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Posting decides, not completing; tags overtake each other.
make_trace order 2 "rank 0" "$(send 1 1 1)" "$(send 1 2 2)" "$(send 1 1 3)" "$finalize" \
    "rank 1" "$(recv 0 2 9)" "$(irecv 0 1 9 request=2)" "$(irecv 0 1 9 request=3)" "Wait request=3" "Wait request=2" "$finalize"
expect_listed messages "0#1 > 1#2 4/4 found" "0#2 > 1#1 8/8 found" "0#3 > 1#3 12/12 found"
expect_among operations,nomatch "1#1 receive Recv peer=0 0/36 by Recv at_most"

# A wildcard that completes much later has still taken the first message, and a cancelled receive none.
for distance in 1 5000; do
    make_trace "wildcard-$distance" 2 "rank 0" "$(send 1 1 1)" "$(send 1 1 2)" "$finalize" \
        "rank 1" "$(irecv 0 1 9 request=4)" "Cancel request=4" "$(irecv -1 -1 9 request=2)" "$(recv 0 1 9 status=0/1/8)" \
        "Wtime @repeat=$distance" "Waitall count=2 array_of_requests=2,4 array_of_statuses=0/1/4,-1/-1/0/0/1" "$finalize"
    expect_listed messages "0#1 > 1#2 4/4 found" "0#2 > 1#3 8/8 found"
    expect_among operations "1#1 receive Irecv peer=0 0/0 by Waitall cancelled cancel_asked"
done

# Likewise where so many wildcards come between that a second pass must find its end.
between=$(irecv -1 2 9 request=3)$'\n'"Wait request=3 status=0/2/4"
make_trace lasting 2 "rank 0" "$(send 1 1 2)" "$(send 1 2 1 @repeat=3000)" "$(send 1 1 3)" "$finalize" \
    "rank 1" Init "$(irecv -1 -1 9 request=2)" "$(for _ in {1..3000}; do echo "$between"; done)" "$(recv 0 1 9 status=0/1/12)" \
    "$(irecv -1 5 9 request=4)" "Wait request=2 status=0/1/8" "$finalize"
for flags in messages messages,threaded; do
    expect_equal "$(list_events $flags . | grep -v ' 4/4 found' | sort | xargs)" \
        "- > 1#3003 0/36 unknown status 0#1 > 1#1 8/8 found 0#3002 > 1#3002 12/12 found"
done

# Ids that share a bucket complete in any order.
make_trace buckets 2 "rank 0" "$(send 1 1 1)" "$(send 1 2 2)" "$(send 1 3 3)" "$(send 1 4 4)" "$finalize" \
    "rank 1" "$(irecv 0 -1 9 request=2)" "$(irecv 0 -1 9 request=18)" "$(irecv 0 -1 9 request=34)" "Wait request=34 status=0/3/12" \
    "$(irecv 0 -1 9 request=50)" "Wait request=18 status=0/2/8" "Wait request=2 status=0/1/4" "Wait request=50 status=0/4/16" "$finalize"
expect_listed messages "0#1 > 1#1 4/4 found" "0#2 > 1#2 8/8 found" "0#3 > 1#3 12/12 found" "0#4 > 1#4 16/16 found"

make_trace cancelled_send 2 "rank 0" "$(isend 1 1 1 request=2)" "Cancel request=2" "Wait request=2 status=-1/-1/0/0/1" \
    "$(send 1 1 2)" "$finalize" "rank 1" "$(recv 0 1 9)" "$finalize"
expect_listed messages "0#2 > 1#1 8/8 found"

# Without a status, all that the wildcard could have taken is unknown from then on, and nothing else.
make_trace no_status 3 "rank 0" "$(send 2 1 1)" "$(send 2 1 2)" "$(send 2 5 3)" "$finalize" "rank 1" "$(send 2 1 4)" "$finalize" \
    "rank 2" "$(recv 0 1 9)" "$(recv -1 1 9)" "$(recv 1 1 9)" "$(recv 0 5 9)" "$finalize"
expect_listed messages "0#1 > 2#1 4/4 found" "0#3 > 2#4 12/12 found" "0#2 > - 8/0 unknown status" \
    "1#1 > - 16/0 unknown status" "- > 2#2 0/36 unknown status" "- > 2#3 0/36 unknown status"

make_trace probes 2 "rank 0" "$(send 1 1 1 @gap=90000)" "$(send 1 1 2)" "$(send 1 1 3)" "$finalize" \
    "rank 1" "Iprobe source=0 tag=1 comm=2 flag=0" "Probe source=-1 tag=1 comm=2 status=0/1/4" \
    "Mprobe source=0 tag=-1 comm=2 message=2 status=0/1/4" "Improbe source=0 tag=1 comm=2 flag=1 message=3 status=0/1/8" \
    "$(recv 0 1 9)" "Imrecv count=9 datatype=9 message=3 request=2" "Mrecv count=9 datatype=9 message=2" "Wait request=2" "$finalize"
expect_listed messages "0#1 > 1#2 4/4 found" "0#2 > 1#3 8/8 found" "0#3 > 1#4 12/12 found"
expect_among operations "1#1 probe Probe peer=0 0/0 by Probe saw 0#1" "1#3 receive Improbe peer=0 0/8 by Wait"

# Partitioned requests pair as they were made, apart from ordinary messages.
part="datatype=9 tag=1 comm=2 info=0"
make_trace partitioned 2 "rank 0" "Psend_init partitions=2 count=3 dest=1 $part request=2" \
    "Psend_init partitions=1 count=1 dest=1 $part request=3" "Startall count=2 array_of_requests=3,2" "$(send 1 1 5)" \
    "Waitall count=2 array_of_requests=2,3" "$finalize" \
    "rank 1" "Precv_init partitions=3 count=2 source=0 $part request=2" "Precv_init partitions=1 count=1 source=0 $part request=3" \
    "$(recv 0 1 9)" "Startall count=2 array_of_requests=2,3" "Waitall count=2 array_of_requests=2,3" "Wait request=2" "$finalize"
expect_listed messages "0#1 > 1#3 4/4 found" "0#2 > 1#2 24/24 found" "0#3 > 1#1 20/20 found"

make_trace errors 2 "rank 0" "$(send 7 1 1 @error=6)" "$(send 1 1 1 @error=2)" "$(send -2 1 1)" "$(send 1 1 5)" "$(send 1 1 1)" \
    "$finalize" "rank 1" "$(recv 0 1 2 status=0/1/8 @error=15)" "$(recv 0 1 2)" "Wait request=77" "$finalize"
expect_listed messages "0#4 > 1#1 20/8 found" "0#5 > 1#2 4/4 found"
expect_among operations "0#2 local Send peer=1 0/0 by Send failed" "0#3 local Send peer=null 0/0 by Send" \
    "1#1 receive Recv peer=0 0/8 by Recv failed" "1#3 unknown ? peer=? 0/0 by Wait"

# Rank 1's clock is far behind, and its receive still completes after the send has begun.
make_trace skewed 2 "rank 0" "Wtime @gap=5000000000" "$(send 1 1 1)" "rank 1" "$(recv 0 1 1 @gap=400)" "Wtime @gap=700"
expect_equal "$(list_events calls,entries . | grep -v Wtime | cut -d ' ' -f 1-3 | xargs)" \
    "1 enters Recv 0 enters Send 1 Recv gap=0 0 Send gap=900"
expect_among calls,nomatch "1 Wtime gap=600"

make_trace gaps 1 "rank 0" Wtime "Wtick @thread=1" "Comm_rank comm=2 rank=0 @depth=1" "Function_enter fn=1" "Comm_size comm=2 size=1"
expect_equal "$(list_events calls . | xargs)" "0 Wtime gap=0 0 Wtick gap=0 0 Comm_rank gap=0 0 Function_enter gap=0 0 Comm_size gap=3900"

# Only the calls of two threads that overlap on one route are in doubt.
multiple="Init_thread required=4 provided=4"
make_trace threads 2 "rank 0" "$multiple" "$(send 1 1 1)" "$(send 1 1 2 @thread=1)" "$(send 1 2 3 @gap=50)" \
    "$(send 1 1 4)" "$(send 1 1 5 @thread=1 @gap=50)" "$(send 1 1 6)" "$finalize" \
    "rank 1" "$multiple" "$(recv 0 2 9)" "$(recv 0 1 9 @repeat=5)" "$finalize"
expect_listed messages "0#1 > 1#2 4/4 found" "0#2 > 1#3 8/8 found" "0#3 > 1#1 12/12 found" "0#6 > 1#6 24/24 found" \
    "0#4 > - 16/0 unknown threads" "0#5 > - 20/0 unknown threads" "- > 1#4 0/36 unknown threads" "- > 1#5 0/36 unknown threads"
expect_equal "$(list_events operations,nomatch,own . 0 | grep threads | cut -d ' ' -f 1 | xargs)" "0#4 0#5" "its own doubts"

# Likewise where the trace does not tell the level of threading.
for start in Init_thread Session_init; do
    make_trace "threads_$start" 2 "rank 0" $start "$(send 1 1 4)" "$(send 1 1 5 @thread=1 @gap=50)" "$finalize" \
        "rank 1" $start "$(recv 0 1 9 @repeat=2)" "$finalize"
    expect_equal "$(list_events messages . | grep -c 'unknown threads$')" 4 "ends in doubt after $start"
done

# An id can come back in one thread before the other has recorded that it completed the request.
make_trace reused 2 "rank 0" "$(send 1 1 1)" "$(send 1 2 2)" "$finalize" "rank 1" "$(irecv 0 -1 9 request=2)" \
    "$(irecv 0 -1 9 request=2 @thread=1)" "Wait request=2 status=0/1/4" "Wait request=2 status=0/2/8 @thread=1" "$finalize"
expect_listed messages "0#1 > 1#1 4/4 found" "0#2 > 1#2 8/8 found"

make_trace filtered 2 "rank 0" "skipped Isend 1" "$(send 1 1 1)" "$(recv 1 1 1)" "$finalize" \
    "rank 1" "skipped Wait 2" "$(recv 0 1 1)" "$(isend 0 1 1 request=2)" "$(isend -2 1 1 request=2)" "$finalize"
expect_listed messages "0#1 > - 4/0 unknown filtered" "- > 1#1 0/4 unknown filtered" "1#2 > 0#2 4/4 found"
expect_among operations "1#2 send Isend peer=0 4/0 by ?"

make_trace ends 4 "rank 0" "$(send 1 1 1)" "$(send 2 1 1)" "$(send 3 1 1)" "$finalize" "rank 1" "$finalize" "rank 2" Wtime
expect_listed messages "0#1 > - 4/0 none" "0#2 > - 4/0 unknown ended" "0#3 > - 4/0 unknown absent"
expect_equal "$(list_events messages . 0 | sort -u -k 5 | wc -l)" 1
expect_failure 1 "there is no rank 4 in a run of 4" list_events messages . 4
expect_failure 1 "rank 1 is named twice" list_events messages . 1 0 1
expect_failure 0 "rank 3 of 4 is missing" list_events messages . 0 3

# After the flight recorder, only a communicator that was made since has known counts.
flight() {
    printf '%s\n' "rank $1 keep=16384" "$2" "Wtime @repeat=5000" "$2" "define comm 4 - 70 Comm_dup 2 0 $1 2 0" \
        "Comm_dup comm=2 newcomm=4" "${2/comm=2/comm=4}" "$finalize"
}
make_trace flight 2 "$(flight 0 "$(send 1 1 1)")" "$(flight 1 "$(recv 0 1 1)")"
expect_listed messages "0#1 > - 4/0 unknown dropped" "- > 1#1 0/4 unknown dropped" "0#3 > 1#3 4/4 found"

# What comes before a damaged chunk is matched, and nothing after it.
make_trace damaged 2 "rank 0" "$(send 1 1 1 @repeat=20000)" "$finalize" "rank 1" "$(recv 0 1 1 @repeat=20000)" "$finalize"
flip_bit t-0000.bin 400000
expect_match "$(list_events totals . 2>&1)" 'chunk [1-9].*checksum.*messages ([0-9]+) none 0 '
expect_between "${BASH_REMATCH[1]}" 2000 $((400000 / 43)) "messages before the damage"
expect_equal "$(list_events messages . 2>/dev/null | grep found | matching -vE '^0#([0-9]+) > 1#\1 ')" "" "wrong matches"
