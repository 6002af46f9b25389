#!/usr/bin/env bash
# dumpi waits on scripted runs with planted delays.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_causes "RANK CALL KIND MICROSECONDS INDIRECT, ..." [OPTION...]
expect_causes() {
    expect_answer waits '.causes | map("\(.rank) \(.call) \(.kind) \(.wait_ns | us) \(.indirect_ns | us)") | join(", ")' "$@"
}

# expect_path "RANK CALL COMPUTING IN_MPI, ..."
expect_path() {
    expect_answer waits '.critical_path.steps | map("\(.rank) \(.call) \(.compute_ns | us) \(.mpi_ns | us)") | join(", ")' "$@"
}

sum="Allreduce count=8 op=3"
timed_run arrival "$sum @100-610" "$sum @100-610" "$sum @site=64 @600-610" "$sum @100-610"
expect_causes "2 MPI_Allreduce late_arrival 1500 0"
expect_answer waits '.findings[0]' "rank 2 arrives late at MPI_Allreduce and costs the others 1.50 ms, in 0x40"
expect_answer waits '.efficiency | map(. * 1000 | round)' "[369,375,984]"
expect_answer waits '.by_rank[1:3] | map([.compute_ns, .mpi_ns, .waited_ns, .caused_ns, .path_ns | us])' \
    "[[100,510,500,0,0],[600,10,0,1500,600]]"
expect_path "2 MPI_Allreduce 600 0, 0 MPI_Allreduce 0 10"
expect_causes "2 MPI_Allreduce late_arrival 500 0" --ranks 3
expect_causes "2 MPI_Allreduce late_arrival 300 0" --from 200us --to 300us
expect_causes "" --calls send
expect_equal "$(dumpi waits --format csv . | cut -d , -f 1-3 | xargs)" "rank,call,wait_ns 2,MPI_Allreduce,1500000"

timed_run messages \
    "Send count=8 dest=1 @100-101; Ssend count=8 dest=1 @110-181; Send count=8 dest=1 @190-191" \
    "Recv count=8 source=0 @10-102; Recv count=8 source=0 @180-181; Recv count=8 source=0 @300-301"
expect_causes "0 MPI_Send late_sender 90 0, 1 MPI_Recv late_receiver 70 0"
expect_answer waits '.findings[0]' "rank 0 sends late with MPI_Send and keeps rank 1 waiting for 90.0 us"
expect_answer waits '.critical_path | .compute_ns + .mpi_ns | us' 301

timed_run transfer "Send count=8 dest=1 @10-100" "Recv count=8 source=0 @0-100"
expect_contains "$(dumpi waits .)" "90.0% of the critical path is inside MPI"

# A call that completes several waits once, for the last.
timed_run several \
    "Irecv count=8 source=-1 request=2; Irecv count=8 source=2 request=3; \
     Waitall count=2 array_of_requests=2,3 array_of_statuses=1/0/8,2/0/8 @10-81" \
    "Send count=8 dest=0 @50-51" "Issend count=8 dest=0 request=2 @80-80; Wait request=2 @80-81"
expect_causes "2 MPI_Issend late_sender 70 0"

timed_run polls \
    "Irecv count=8 source=1 request=2; Test request=2 flag=0 @10-30; Test request=2 flag=0 @31-51; \
     Test request=2 flag=1 status=1/0/8 @52-62; Probe source=1 tag=0 comm=2 status=1/0/8 @70-100; Recv count=8 source=1" \
    "Send count=8 dest=0 @60-61; Rsend count=8 dest=0 @95-96"
expect_causes "1 MPI_Send late_sender 50 0, 1 MPI_Rsend late_sender 25 0"

# Only those who need the late rank's data wait for it.
timed_run rooted \
    "Bcast count=8 root=1 @10-51; Reduce count=8 op=3 root=0 @60-201; Scan count=8 op=3 @300-301" \
    "Bcast count=8 root=1 @50-51; Reduce count=8 op=3 root=0 @60-61; Scan count=8 op=3 @370-371" \
    "Bcast count=8 root=1 @190-191; Reduce count=8 op=3 root=0 @200-201; Scan count=8 op=3 @300-371"
expect_causes "2 MPI_Reduce late_arrival 140 0, 1 MPI_Scan late_arrival 70 0, 1 MPI_Bcast late_arrival 40 0"

# A ring of four: rank 2 is late, and rank 0 is no neighbour of it.
scripts=()
for times in 10-12 10-51 50-51 10-51; do
    scripts+=("define comm 4 - 70 Cart_create 2 0 ${#scripts[@]} 4 0; \
        Cart_create comm_old=2 ndims=1 dims=4 periods=1 reorder=0 comm_cart=4; \
        Neighbor_alltoall sendcount=8 recvcount=8 comm=4 @$times")
done
timed_run neighbours "${scripts[@]}"
expect_causes "2 MPI_Neighbor_alltoall late_arrival 80 0"

timed_run nonblocking "Ibarrier comm=2 request=2 @0-1; Wait request=2 @30-71" "Ibarrier comm=2 request=2 @70-71; Wait request=2"
expect_causes "1 MPI_Ibarrier late_arrival 40 0"

# A delay travels down a pipeline and into a collective, and stays the first rank's.
timed_run chain \
    "Send count=8 dest=1 @100-100; Barrier @110-130" \
    "Recv count=8 source=0 @0-100; Send count=8 dest=2 @110-110; Barrier @110-130" \
    "Recv count=8 source=1 @0-110; Barrier @130-130" "Barrier @20-130"
expect_causes "0 MPI_Send late_sender 310 210, 2 MPI_Barrier late_arrival 40 0, 1 MPI_Send late_sender 10 0"

# Two ranks that waited alike are set apart by their own work.
timed_run alike \
    "Send count=8 dest=1 @100-100; Send count=8 dest=2 @100-100" \
    "Recv count=8 source=0 @0-100; Send count=8 dest=2 @150-150" \
    "Recv count=8 source=0 @0-100; Recv count=8 source=1 @100-150"
expect_causes "0 MPI_Send late_sender 200 0, 1 MPI_Send late_sender 50 0"

make_trace finalize 2 "rank 0" Init "Finalize @ns=9000" "end finalize" "rank 1" Init "Finalize @gap=8000" "end finalize"
expect_causes "1 MPI_Finalize late_arrival 7 0"

# Rank 0 keeps rank 1 out of a window, and so rank 2 as well. Shared locks, and those of other targets, keep nobody out.
window="define win 1 - 90 2 0 0; Win_create size=64 disp_unit=1 info=0 win=1 @0-1"
lock() { echo "Win_lock lock_type=$1 rank=$2 assert=0 win=1 @$3"; }
unlock() { echo "Win_unlock rank=$1 win=1 @$2"; }
timed_run locks "$window; $(lock 2 0 10-11); $(unlock 0 100-130); $(lock 1 0 200-201); $(unlock 0 230-231); $(lock 2 1 300-301); $(unlock 1 340-341)" \
    "$window; $(lock 2 0 10-101); $(unlock 0 120-121); $(lock 1 0 210-240); $(unlock 0 250-251); Win_lock_all assert=0 win=1 @315-342" \
    "$window; $(lock 1 0 10-122); $(unlock 0 125-126); $(lock 2 2 310-345)"
expect_answer waits '[.causes[] | select(.kind == "late_unlock") | [.rank, .call, (.wait_ns, .indirect_ns | us)]]' \
    '[[0,"MPI_Win_unlock",205,90],[1,"MPI_Win_unlock",20,0]]'
expect_contains "$(dumpi waits .)" "225 us for locks"

# The second host's clock is a second ahead, and nothing says so.
make_trace clocks 2 "rank 0 host=a" Init "Barrier comm=2 @gap=50000" Finalize "end finalize" \
    "rank 1 host=b" "Init @gap=1000000000" "Barrier comm=2 @gap=10000 @ns=40100" "Finalize @gap=41000" "end finalize"
expect_causes "0 MPI_Barrier late_arrival 40 0"
expect_caveats waits clocks

timed_run filtered "skipped Send 1; Barrier @50-51" "Recv count=8 source=0 @0-50; Barrier @50-51"
expect_answer waits '[.efficiency, .critical_path, .findings[0]]' \
    '[null,null,"the trace cannot tell who is waited for in calls that take 50.0 us"]'
expect_caveats waits "filtered unmatched no-efficiency"

timed_run killed "Barrier @0-31; Barrier @unfinished @40-40!" "Barrier @30-31!"
expect_causes "1 MPI_Barrier late_arrival 30 0" 2>/dev/null
expect_caveats waits "unfinished" 2>/dev/null

# The path changes rank thousands of times, so that it is summed up on the way.
enter_directory long
awk 'BEGIN {
    for (rank = 0; rank < 3; rank++) {
        print "rank " rank "\nInit"
        for (step = 0; step < 6000; step++)
            print "Barrier comm=2 @" 10 * step + (step % 3 == rank ? 9 : 7) "-" 10 * step + 10
        print "Finalize\nend finalize"
    }
}' | awk -f "$TEST_DIR/times.awk" | scripted_trace t 3
expect_causes "0 MPI_Barrier late_arrival 8000 0, 1 MPI_Barrier late_arrival 8000 0, 2 MPI_Barrier late_arrival 8000 0"
expect_path "0 MPI_Barrier 18000 2000, 1 MPI_Barrier 18000 2000, 2 MPI_Barrier 18000 2000"
