#!/usr/bin/env bash
# Rules of MPI that the tools take from the reader: where a rank starts and ends, and whom a collective needs.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

opening="Session_init session=4"
closing="Session_finalize session=4"

# bin_of_mpi: the first and last time and the number of calls from "init" to "finalize". Call n starts at n us.
bin_of_mpi() {
    dumpistats -b 'init to finalize' -c all -i . -o stats
    awk '!/^#/ { print $3, $4, $6 }' stats-bin*
}

# ending_of_import: what an import concludes from the calls of rank 0. ovni does not keep the ending.
ending_of_import() {
    rm -f ../back*
    dumpi convert --force --to ovni . -o ../ovni
    dumpi convert --force --to dumpi ../ovni -o ../back
    dumpi info --format json ../back | jq -r '.traces[0].ending'
}

make_trace around_world 1 "rank 0" "$opening" Init "Barrier comm=2" Finalize Wtime "$closing" "end finalize"
expect_equal "$(bin_of_mpi)" "100.000002000 100.000004100 3"
expect_equal "$(ending_of_import)" finalize

make_trace no_world 1 "rank 0" Wtime "$opening" "$closing" "$opening" "$closing" Wtime "end finalize"
expect_equal "$(bin_of_mpi)" "100.000002000 100.000005100 4"
expect_equal "$(ending_of_import)" finalize

make_trace one_left_open 1 "rank 0" "$opening" "Session_init session=5" "$closing"
expect_equal "$(ending_of_import)" null

# Rank 0 is killed after a library has closed its session. It might yet have sent, so rank 1 is in no deadlock.
make_trace killed 2 "rank 0" Init "$opening" "$closing" "Wtime @gap=9000" "rank 1" Init "$(recv 0 1 1)" "$finalize"
expect_equal "$(ending_of_import)" null
# It ends after MPI_Init's 100 ns, gaps of 900, 900 and 8,900 ns, and MPI_Wtime's 100.
dumpi flatten . -o ../flat
expect_match "$(dumpi dump --ranks 0 ../flat)" '0\.000010900 [^ ]+  MPI_Finalize'

collectives() {
    local counts=$1 common="datatype=9 comm=2"
    printf '%s\n' "Barrier comm=2" "Bcast count=1 root=0 $common" "Reduce count=1 op=3 root=0 $common" \
        "Scan count=1 op=3 $common" "Allreduce count=1 op=3 $common" "Allreduce count=0 op=3 $common" \
        "Alltoallv sendcounts=$counts recvcounts=$counts sendtype=9 recvtype=9 comm=2" "$finalize"
}
make_trace needs 2 "rank 0" "$(collectives 1,1)" "rank 1" "$(collectives 1,0)"
expect_equal "$(list_events needs,nomatch . 0 | xargs)" "all nobody all lower all some all"
expect_equal "$(list_events needs,nomatch . 1 | xargs)" "all root nobody lower all some some"

# Rank 1 waits 10 ms for rank 2. After a collective that needs all ranks, it computes for 5 ms while rank 0 waits.
# That second wait cannot be a consequence of the first.
together="Reduce_scatter_block recvcount=1 datatype=9 op=3 comm=2"
make_trace in_step 3 "rank 0" Init "$together @gap=10002000" "$(recv 1 1 1 @ns=5000100)" "$finalize" \
    "rank 1" Init "$(recv 2 1 1 @ns=10000100)" "$together @gap=10001000" "$(send 0 1 1 @gap=5001000)" "$finalize" \
    "rank 2" Init "$(send 1 1 1 @gap=10001000)" "$together" "Finalize @gap=5002000" "end finalize"
expect_equal "$(dumpi waits --format json . | jq -c '[.causes[] | select(.call == "MPI_Send") | [.rank, .wait_ns]]')" \
    "[[2,10000000],[1,5000000]]"
