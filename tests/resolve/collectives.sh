#!/usr/bin/env bash
# Scopes, collectives and one-sided calls, and what dumpi check says of wrong programs.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="datatype=9 comm=2"
# pair NAME CALLS_OF_RANK_0 CALLS_OF_RANK_1
pair() { make_trace "$1" 2 "rank 0" "$2" "$finalize" "rank 1" "$3" "$finalize"; }

# expect_fault MISMATCH LINE
expect_fault() {
    expect_match "$(list_events collectives .)" " $1\$"
    capture dumpi check .
    expect_equal "$status $(head -n 2 <<<"$output")" \
        "0 mismatched collective: rank 0, call 1: $2"$'\nfaults: 0 unmatched messages, 1 mismatched collective, 0 leaked requests'
    expect_failure 1 "the program has faults" dumpi check --strict .
}

pair call "Barrier comm=2" $'Ibarrier comm=2 request=2\nWait request=2'
expect_fault call "MPI_Barrier on MPI_COMM_WORLD; rank 1 called MPI_Ibarrier"
pair root "Bcast count=1 root=0 $int" "Bcast count=1 root=1 $int"
expect_fault root "MPI_Bcast on MPI_COMM_WORLD has the root 0; rank 1 gave 1"
pair size "Allreduce count=1 op=3 $int" "Allreduce count=2 op=3 $int"
expect_fault size "MPI_Allreduce on MPI_COMM_WORLD; rank 1 gave another size"
pair operator "Allreduce count=1 op=3 $int" "Allreduce count=1 op=1 $int"
expect_fault reduction "MPI_Allreduce on MPI_COMM_WORLD; rank 1 gave another operator"
pair missing "Bcast count=1 root=0 $int" Wtime
expect_fault missing "MPI_Bcast on MPI_COMM_WORLD; not in the trace of rank 1"
vectors() { echo "Alltoallv commsize=2 sendcounts=$1 sdispls=0,0 sendtype=9 recvcounts=$2 rdispls=0,0 recvtype=9 comm=2"; }
pair swapped "$(vectors 1,2 1,2)" "$(vectors 3,1 3,1)"
expect_fault size "MPI_Alltoallv on MPI_COMM_WORLD; what some ranks send is not what others expect"

pair fine "$(vectors 1,2 1,3)"$'\nAllreduce count=2 op=40 '"$int" "$(vectors 3,1 2,1)"$'\nAllreduce_c count=1 datatype=14 op=41 comm=2'
capture dumpi check --strict .
expect_output 0 "matched: 0 messages, 2 collectives" "ok: 2 ranks, 6 calls, no damage"

pair leaks "$(send 1 7 4 @repeat=12)" "$(irecv 0 2 1 request=2)"
capture dumpi check .
expect_equal "$status $(grep -c ^unmatched <<<"$output")" "0 10"
expect_contains "$output" "unmatched send: rank 0, call 2: MPI_Send of 16 bytes to rank 1, tag 7, on MPI_COMM_WORLD"
expect_contains "$output" "leaked request: rank 1, call 1: MPI_Irecv from rank 0, tag 2, on MPI_COMM_WORLD"
expect_contains "$output" "faults: 13 unmatched messages, 0 mismatched collectives, 1 leaked request (--all lists them)"
expect_contains "$(dumpi check --all .)" "unmatched receive: rank 1, call 1: MPI_Irecv from rank 0, tag 2, on MPI_COMM_WORLD"
expect_failure 0 "12 sends or receives and 0 collectives cannot be checked: a rank's trace" dumpi check --strict --ranks 0 .

make_trace killed 2 "rank 0" "$(isend 1 1 1 request=2)" "Barrier comm=2 @unfinished" "rank 1" Wtime
expect_failure 0 "1 send or receive and 1 collective cannot be checked: a trace ends before" dumpi check --strict .

# A function that no rank recorded leaves the others in step; one that only some did, does not.
pair unrecorded $'skipped Bcast 1\nBarrier comm=2' $'skipped Bcast 1\nBarrier comm=2'
expect_listed collectives "Barrier on comm0 0#1,1#1 found"
pair half_recorded $'skipped Barrier 1\nBarrier comm=2' "Barrier comm=2 @repeat=2"
expect_listed collectives "Barrier on comm0 "{0#1,1#1,1#2}" unknown filtered"

# Persistent collectives meet by request, in whatever order they are started.
persistent() {
    printf '%s\n' "Barrier_init comm=2 info=0 request=2" "Bcast_init count=2 root=1 $int info=0 request=3" \
        "Startall count=2 array_of_requests=$1" "Waitall count=2 array_of_requests=2,3" "Request_free request="{2,3}
}
pair persistent "$(persistent 2,3)" "$(persistent 3,2)"
expect_listed collectives "Barrier_init on comm0 0#1,1#1 found" "Bcast_init on comm0 0#2,1#2 found" \
    "Barrier_init on comm0 0#3,1#4 found" "Bcast_init on comm0 0#4,1#3 found"
expect_among operations "0#2 collective Bcast_init peer=1 0/0 by Bcast_init setup" "0#4 collective Bcast_init peer=1 0/8 by Waitall from 1:8"

# The ranks name each other's edges, and a periodic ring of two has the same neighbour twice.
topologies() {
    printf '%s\n' "define comm 4 - 70 Dist_graph_create 2 0 $1 2 0" "Dist_graph_create comm_old=2 $2 comm_dist_graph=4" \
        "Neighbor_alltoall sendcount=1 sendtype=9 recvcount=1 recvtype=9 comm=4" "define comm 5 - 71 Cart_create 2 1 $1 2 0" \
        "Cart_create comm_old=2 ndims=2 dims=2,1 periods=1,0 comm_cart=5" \
        "Neighbor_allgather sendcount=2 sendtype=9 recvcount=2 recvtype=9 comm=5"
}
pair topologies "$(topologies 0 "n=1 sources=1 degrees=2 destinations=1,0")" "$(topologies 1 n=0)"
expect_among operations "0#2 collective Neighbor_alltoall peer=- 0/4 by Neighbor_alltoall from 1:4" \
    "1#2 collective Neighbor_alltoall peer=- 8/4 by Neighbor_alltoall to 0:4,1:4 from 1:4" \
    "0#4 collective Neighbor_allgather peer=- 8/16 by Neighbor_allgather to 1:8,1:8,null:0,null:0 from 1:8,1:8,null:0,null:0"
expect_lacks "$(list_events collectives .)" size

make_trace spawned 1 "rank 0" "define comm 4 kids 70 Comm_spawn 2 0 0 1 0 2 -32766" "Comm_spawn root=0 comm=2 intercomm=4" \
    "Send dest=1 tag=0 count=1 datatype=9 comm=4" "Barrier comm=4" "$finalize"
expect_listed scopes,messages,collectives 'comm1 Comm_spawn of comm0: 0 | external,external "kids"' \
    "Comm_spawn on comm0 0#1 found" "0#2 > - 4/0 unknown external" "Barrier on comm1 0#3 unknown external"

# The window's ranks are the reverse of the world's.
window() { printf '%s\n' "define comm 4 - 70 Comm_split 2 0 $((1 - $1)) 2 1" "define win 1 - 90 4 70" "Win_allocate comm=4 win=1"; }
put() { echo "origin_count=$2 origin_datatype=9 target_rank=$1 target_count=$2 target_datatype=9 win=1"; }
make_trace one_sided 2 "rank 0" "$(window 0)" "Put $(put 0 1)" "Get $(put 1 2)" "Rput $(put 0 3) request=2" \
    "Compare_and_swap datatype=14 target_rank=0 win=1" "Fetch_and_op datatype=9 target_rank=1 op=15 win=1" "Put $(put -2 1)" \
    "Win_flush rank=0 win=1" "Win_unlock_all win=1" "Wait request=2" "Put $(put 0 1)" "$finalize" "rank 1" "$(window 1)" "$finalize"
expect_among operations "0#2 transfer Put peer=1 4/0 by Win_flush" "0#3 transfer Get peer=0 0/8 by Win_unlock_all" \
    "0#4 transfer Rput peer=1 12/0 by Wait" "0#5 transfer Compare_and_swap peer=1 16/8 by Win_flush" \
    "0#6 transfer Fetch_and_op peer=0 0/4 by Win_unlock_all" "0#7 local Put peer=null 0/0 by Put"
expect_contains "$(dumpi check .)" "never completed: rank 0, call 11: MPI_Put on window 0"
