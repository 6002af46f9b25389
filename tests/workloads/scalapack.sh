#!/usr/bin/env bash
source "$(dirname "$0")/workload.sh"

programs=(/usr/lib/*/scalapack/openmpi-tests/xdlu)
need_same_mpi "${programs[0]}"

# Each case's line, less its three timings, and the totals.
results() {
    cp "$(dirname "${programs[0]}")/LU.dat" .
    "$1" $RANKS "${programs[0]}" | awk '/^WALL/ { $9 = $10 = $11 = ""; print } /tests (completed|skipped)/'
}

expect_usual_results
expect_equal "$(grep -c PASSED results.txt)" 240 "cases passed"
expect_every_call
# These two are a third of its calls, and come from the functions that call MPI_Type_vector or send.
DUMPI_MPI_TYPE_COMMIT=disable DUMPI_MPI_TYPE_FREE=disable expect_true_paths
expect_all_matched
expect_simulation
expect_sst_reads_all_but
