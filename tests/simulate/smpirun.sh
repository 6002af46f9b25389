#!/usr/bin/env bash
# SimGrid's own replayer runs the export to its end.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_command smpirun

scripts=()
for rank in 0 1 2; do
    own=$((10 * (rank + 1)))
    scripts+=("Barrier @gap=$((rank * 1000000 + 100)); Bcast count=8 root=1; Reduce count=8 op=3 root=2; \
        Allreduce count=8 op=3; Scan count=8 op=3; Exscan count=8 op=3; Allgather sendcount=4 recvcount=4; \
        Alltoall sendcount=4 recvcount=4; Gather commrank=$rank sendcount=4 recvcount=4 root=1; \
        Scatter commrank=$rank sendcount=4 recvcount=4 root=1; \
        Gatherv commrank=$rank commsize=3 sendcount=$own recvcounts=10,20,30 displs=0,10,30 root=1; \
        Scatterv commrank=$rank commsize=3 recvcount=$own sendcounts=10,20,30 displs=0,10,30 root=1; \
        Allgatherv commsize=3 sendcount=$own recvcounts=10,20,30 displs=0,10,30; \
        Alltoallv commsize=3 sendcounts=10,20,30 sdispls=0,10,30 recvcounts=$own,$own,$own rdispls=0,30,60; \
        Reduce_scatter commsize=3 recvcounts=10,20,30 op=3")
done
scripted_run collectives "${scripts[@]}"
dumpi convert --to simgrid t -o out 2>/dev/null
expect_between "$(smpi_replay out 3)" 2000000 2300000
expect_equal "$(grep -v sleep out/rank-0001.txt | cut -c3- | xargs -d '\n' printf '%s|')" "init|barrier|bcast 8 1|\
reduce 8 0 2|allreduce 8 0|scan 8 0|exscan 8 0|allgather 4 4|alltoall 4 4|gather 4 4 1|scatter 4 4 1|\
gatherv 20 10 20 30 1|scatterv 10 20 30 20 1|allgatherv 20 10 20 30|alltoallv 60 10 20 30 60 20 20 20|\
reducescatter 10 20 30 0|finalize|"

# The same calls, kept whole by flatten, have the program's counts.
judge --collectives keep
counts='.args | [.count, .sendcount, .recvcount, .sendcounts, .recvcounts, .root]'
expect_equal "$(query_calls f "$counts" --ranks 1)" "$(query_calls t "$counts" --ranks 1)"

for seed in 1 2 3; do
    mapfile -t scripts < <(awk -v seed=$((seed * 104729)) -v ranks=4 -v steps=600 -f "$TEST_DIR/random_run.awk")
    scripted_run "seed-$seed" "${scripts[@]}"
    dumpi convert --to simgrid t -o out 2>/dev/null
    expect_between "$(smpi_replay out 4)" 100000 100000000
done
