#!/usr/bin/env bash
source "$(dirname "$0")/workload.sh"

modules=(/usr/lib/python3/dist-packages/mpi4py/MPI.*.so)
need_same_mpi "${modules[0]}"

results() {
    "$1" $RANKS /usr/bin/python3 "$TEST_DIR/ring.py"
}

expect_usual_results
# The list that ends at rank 0 began at rank 3 and went round six times more. The buffers sum to 100 * (0+1+2+3).
expect_equal "$(<results.txt)" "25 39 600"
expect_every_call
expect_true_paths
expect_all_matched
expect_simulation
expect_equal "$(count_calls . --calls MPI_Isend,MPI_Mprobe,MPI_Mrecv)" $((RANKS * 25 * 3)) "calls in the ring"
expect_equal "$(query_calls . '.args.status | [.source, .tag, .bytes]' --ranks 2 --calls MPI_Sendrecv)" "[1,8,400]"
expect_sst_reads_all_but MPI_Mprobe MPI_Mrecv MPI_Iallreduce
