#!/usr/bin/env bash
# Through sst-dumpi's API, newer calls appear as classic ones.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# given NAME LINE...: reads rank 1 of 3 through the API, and leaves what arrives in copy.bin.
given() {
    make_trace "$1" 3 "rank 1" "${@:2}" "end finalize"
    classic_copy single t-0001.bin copy.bin >/dev/null
}

# arrive LINE...
arrive() {
    expect_equal "$(brief_calls copy.bin)" "$(printf '%s\n' "$@")" "calls in ${PWD##*/}"
}

ints="count=4 datatype=9"
sum="$ints op=3 comm=2"

given large "Send_c count=5000000000 datatype=5 dest=2 tag=7 comm=2" "Type_size_x datatype=9 size=4" \
    "Allgatherv_c commsize=3 sendcount=1 sendtype=9 recvcounts=1,2,3 displs=0,1,3 recvtype=9 comm=2" \
    "Reduce_scatter_block recvcount=5 datatype=9 op=3 comm=2" "Reduce_local $ints op=3" \
    "Type_create_hindexed_block count=2 blocklength=3 array_of_displacements=0,64 oldtype=9 newtype=128"
arrive "Send count=2147483647 datatype=5 dest=2 tag=7 comm=2" "Type_size datatype=9 size=4" \
    "Allgatherv commsize=3 sendcount=1 sendtype=9 recvcounts=[1,2,3] displs=[0,1,3] recvtype=9 comm=2" \
    "Reduce_scatter commsize=3 recvcounts=[5,5,5] datatype=9 op=3 comm=2" \
    "Type_create_hindexed count=2 blocklengths=[3,3] displacements=[0,64] oldtype=9 newtype=128"

given communicators "define comm 4 - 70 Comm_split_type 2 0 0 2 1" "Comm_split_type comm=2 split_type=2 key=9 info=0 newcomm=4" \
    "Comm_split_type comm=2 split_type=1 key=0 info=0 newcomm=1" "Comm_dup_with_info comm=4 info=0 newcomm=5" \
    "define comm 6 - 71 Dist_graph_create 2 2 2 3 0" "Dist_graph_create comm_old=2 n=0 reorder=1 comm_dist_graph=6" \
    "Comm_create_group comm=4 group=3 tag=0 newcomm=7" "Comm_idup comm=4 newcomm=8 request=2" \
    "Reduce_scatter_block recvcount=5 datatype=9 op=3 comm=4" "Wait request=2" \
    "Win_allocate size=64 disp_unit=8 info=0 comm=8 win=1" "Win_create_dynamic info=0 comm=2 win=2"
arrive "Comm_split oldcomm=2 color=1 key=9 newcomm=4" "Comm_split oldcomm=2 color=-32766 key=0 newcomm=1" \
    "Comm_dup oldcomm=4 newcomm=5" "Comm_split oldcomm=2 color=0 key=2 newcomm=6" "Comm_create oldcomm=4 group=3 newcomm=7" \
    "Reduce_scatter commsize=2 recvcounts=[5,5] datatype=9 op=3 comm=4" "Comm_dup oldcomm=4 newcomm=8" \
    "Win_create size=64 dispunit=8 info=0 comm=8 win=1" "Win_create size=0 dispunit=1 info=0 comm=2 win=2"

given sessions "Session_init session=1" "Session_init session=2" \
    "Group_from_session_pset session=1 pset_name=mpi://SELF newgroup=3" \
    "Group_from_session_pset session=1 pset_name=mpi://WORLD newgroup=4" \
    "Comm_create_from_group group=4 stringtag=x newcomm=4" "Session_finalize session=2" "Barrier comm=4" "Session_finalize session=1"
arrive "Init argc=0" "Comm_group comm=3 group=3" "Comm_group comm=2 group=4" "Comm_create oldcomm=2 group=4 newcomm=4" \
    "Barrier comm=4" "Finalize"
given world "Session_init session=1" "Init argc=0" "Session_finalize session=1" "Finalize"
arrive "Init argc=0" "Finalize"

given messages "Mprobe source=-1 tag=-1 comm=4 message=2 status=2/8/16" "Improbe source=0 tag=-1 comm=5 flag=0" \
    "Improbe source=0 tag=-1 comm=5 flag=1 message=3 status=0/9/12" "Imrecv $ints message=3 request=2" \
    "Mrecv_c $ints message=2 status=2/8/16" "Wait request=2" \
    "Psend_init partitions=3 $ints dest=0 tag=1 comm=2 info=0 request=3" "Start request=3" "Pready partition=0 request=3" \
    "Isendrecv sendcount=1 sendtype=9 dest=0 sendtag=2 recvcount=3 recvtype=14 source=2 recvtag=4 comm=2 request=5" \
    "Waitall count=2 array_of_requests=3,5"
arrive "Probe source=-1 tag=-1 comm=4 status=[{16}]" "Iprobe source=0 tag=-1 comm=5 flag=0" \
    "Iprobe source=0 tag=-1 comm=5 flag=1 status=[{12}]" "Irecv $ints source=0 tag=9 comm=5 request=[2]" \
    "Recv $ints source=2 tag=8 comm=4 status=[{16}]" "Wait request=[2]" \
    "Send_init count=12 datatype=9 dest=0 tag=1 comm=2 request=[3]" "Start request=[3]" \
    "Irecv count=3 datatype=14 source=2 tag=4 comm=2 request=[5]" "Isend count=1 datatype=9 dest=0 tag=2 comm=2 request=[2147483642]" \
    "Wait request=[2147483642]" "Waitall count=2 requests=[3,5]"

given collectives "Iallreduce $sum request=2" "Test request=2 flag=0" "Ibarrier comm=2 request=3" \
    "Irecv $ints source=0 tag=1 comm=2 request=4" "Testall count=3 array_of_requests=3,4,2 flag=0" \
    "Waitall count=3 array_of_requests=3,4,2 array_of_statuses=0/0/0,0/1/16,0/0/0" \
    "Irecv $ints source=0 tag=1 comm=2 request=2" "Wait request=2"
arrive "Irecv $ints source=0 tag=1 comm=2 request=[4]" "Testall count=1 requests=[4] flag=0" "Allreduce $sum" \
    "Barrier comm=2" "Waitall count=1 requests=[4] statuses=[{16}]" "Irecv $ints source=0 tag=1 comm=2 request=[2]" "Wait request=[2]"
# The first takes the time of the wait.
expect_equal "$(dumpi dump --format jsonl copy.bin | jq -sc '.[2:5] | map([.start_ns, .end_ns])')" \
    "$(dumpi dump --format jsonl --calls MPI_Waitall t-0001.bin | jq -c '[[.start_ns, .end_ns], [.end_ns, .end_ns], [.end_ns, .end_ns]]')"

given indices "Ibarrier comm=2 request=2" "Ibarrier comm=3 request=3" "Ibarrier comm=4 request=4" \
    "Waitany count=3 array_of_requests=2,9,8 index=2 status=0/0/5" "Waitany count=3 array_of_requests=2,9,1 index=0 status=0/0/0" \
    "Testany count=2 array_of_requests=3,9 index=-32766 flag=0" \
    "Waitsome incount=4 array_of_requests=3,9,4,7 outcount=2 array_of_indices=0,3 array_of_statuses=0/0/0,0/0/6" \
    "Testsome incount=2 array_of_requests=9,4 outcount=1 array_of_indices=1"
arrive "Waitany count=2 requests=[9,8] index=1 status=[{5}]" "Barrier comm=2" "Testany count=1 requests=[9] index=-32766 flag=0" \
    "Barrier comm=3" "Waitsome count=2 requests=[9,7] outcount=1 indices=[1] statuses=[{6}]" "Barrier comm=4"

given persistent "Allreduce_init $sum info=0 request=2" "Wait request=2" "Start request=2" "Wait request=2" \
    "Startall count=2 array_of_requests=2,9" "Waitall count=2 array_of_requests=9,2" "Request_free request=2" "Wait request=2"
arrive "Allreduce $sum" "Startall count=1 requests=[9]" "Allreduce $sum" "Waitall count=1 requests=[9]" "Wait request=[2]"

put="target_rank=0 target_disp=0 target_count=1 target_datatype=9 win=1"
given others "Rput origin_count=1 origin_datatype=9 $put request=2" "Ineighbor_alltoall comm=4 request=3" \
    "Ibarrier comm=4 request=4" "Comm_free comm=4" "Waitall count=3 array_of_requests=2,3,4" \
    "File_iwrite_all fh=1 $ints request=5000000000" "Wait request=5000000000"
arrive "Put origincount=1 origintype=9 targetrank=0 targetdisp=0 targetcount=1 targettype=9 win=1" "Barrier comm=4" \
    "Comm_free comm=4" "File_write_all file=1 $ints"

given nested "Barrier comm=2" "Comm_rank comm=2 rank=1 @depth=1" "Comm_dup comm=2 newcomm=5 @depth=1" "Comm_dup comm=2 newcomm=4"
arrive "Barrier comm=2" "Comm_dup oldcomm=2 newcomm=5" "Comm_dup oldcomm=2 newcomm=4"
expect_equal "$(dumpi dump --format jsonl copy.bin | jq -s '.[0].end_ns == .[1].start_ns and .[1].start_ns == .[1].end_ns')" true
