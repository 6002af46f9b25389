#!/usr/bin/env bash
# The benchmark divides by the number of calls that its loops claim to make, so that number must be true.
source "$(dirname "$0")/../support/test.sh"

# expect_calls PATTERN RANKS CALLS_IN_ALL NAMES
expect_calls() {
    enter_directory "$1"
    expect_equal "$(run_traced "$2" call_loop "$1" 60 | jq --slurp 'map(.calls) | unique[]')" 60 "calls claimed by $1"
    expect_equal "$(count_calls . --calls "$4")" "$3" "calls made by $1"
}

expect_calls iprobe 1 60 MPI_Iprobe
expect_calls exchange 1 60 MPI_Irecv,MPI_Isend,MPI_Waitall
expect_calls allreduce 1 60 MPI_Allreduce
expect_calls iallreduce 1 60 MPI_Iallreduce,MPI_Wait
expect_calls pingpong 2 120 MPI_Send,MPI_Recv
expect_calls threads 1 120 MPI_Iprobe
