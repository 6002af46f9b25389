#!/usr/bin/env bash
source "$(dirname "$0")/workload.sh"

need_command hpcc
need_same_mpi "$(type -P hpcc)"

# HPCC's example input is documentation, which small system images leave out.
results() {
    cp "$TEST_DIR/hpccinf.txt" .
    "$1" $RANKS hpcc
    grep -E '^(Success|HPL_(N|RnormI|Xnorm1)|PTRANS_residual|MPIRandomAccess(_LCG)?_Errors)=' hpccoutf.txt
}

# sst-dumpi's reader sees only single calls.
! with_peer sst || export DUMPI_POLLS=all
expect_usual_results
expect_contains "$(<results.txt)" $'Success=1\n'
expect_contains "$(<results.txt)" $'HPL_N=400\n'
expect_every_call
# Its millions of polls come from two places, and would take a minute.
DUMPI_MPI_TESTANY=disable expect_true_paths
expect_all_matched
expect_simulation
expect_sst_reads_all_but
