#!/usr/bin/env bash
# The faults of sst-dumpi's traces.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Sends that complete at once share an id, and under MPICH a receive from nobody reads as one from anybody.
make_trace requests 2 "rank 0 classic" "$(isend 1 1 1 request=3)" "$(isend 1 1 2 request=3)" "$(isend -1 1 2 request=3)" \
    "Waitall count=3 array_of_requests=3,3,3" "Wait request=9" "$(send 1 8 1)" "$finalize" \
    "rank 1 classic" "$(recv -1 1 9 status=-1/-1/0)" "$(irecv -1 1 9 request=2)" "Wait request=2 status=0/0/0" \
    "$(recv 0 1 9 @repeat=2)" "$finalize"
expect_listed messages "0#1 > 1#3 4/4 found" "0#2 > 1#4 8/8 found" "0#5 > - 4/0 unknown new_calls"
expect_among operations "0#2 send Isend peer=1 8/0 by Waitall" "1#2 local Irecv peer=null 0/0 by Wait" "0#4 unknown ? peer=? 0/0 by Wait"

# One id for several datatypes, the last from a constructor that is not recorded.
use=$'Send dest=0 tag=1 count=1 datatype=28 comm=3\nType_free datatype=28'
make_trace types 1 "rank 0 classic" "Type_vector count=3 blocklength=2 stride=9 oldtype=14 newtype=28" "$use" \
    "Type_create_struct count=2 array_of_blocklengths=2,3 array_of_types=9,2 newtype=28" "$use" \
    "Type_create_subarray ndims=2 array_of_subsizes=2,5 oldtype=9 newtype=28" "$use" \
    "Type_create_darray size=3 rank=2 ndims=2 array_of_gsizes=10,4 array_of_distribs=1,3 array_of_dargs=-1,-1 array_of_psizes=3,1 oldtype=9 newtype=28" \
    "$use" "$use" "Recv source=0 tag=1 count=99 datatype=9 comm=3 @repeat=4" "Recv source=0 tag=1 count=99 datatype=9 comm=3 status=0/1/7" "$finalize"
expect_listed messages "0#1 > 0#6 48/48 found" "0#2 > 0#7 11/11 found" "0#3 > 0#8 40/40 found" "0#4 > 0#9 32/32 found" "0#5 > 0#10 7/7 found"

# An id that comes back from an unrecorded constructor is not the old communicator; nor is a reordered grid known.
comms() {
    printf '%s\n' "rank $1 classic" "Comm_split comm=2 color=0 key=-$1 newcomm=4" "Barrier comm=4" "Comm_free comm=4" "Barrier comm=4" \
        "Cart_create comm_old=2 ndims=1 dims=2 periods=0 reorder=1 comm_cart=5" "Comm_rank comm=5 rank=$((1 - $1))" \
        "Win_create comm=2 win=1" "Win_free win=1" "Win_fence assert=0 win=1" "$finalize"
}
make_trace comms 2 "$(comms 0)" "$(comms 1)"
expect_among scopes,collectives "comm1 Comm_split of comm0: 1,0" "comm2 Cart_create of comm0: ?,?" \
    "Barrier on comm1 0#2,1#2 found" "Barrier on ? 0#4 unknown scope" "Win_fence on ? 0#8 unknown scope"
rm t-0001.bin
echo "numprocs=2" >t.meta
expect_lacks "$(list_events scopes .)" Comm_split
