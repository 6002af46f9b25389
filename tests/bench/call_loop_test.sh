#!/usr/bin/env bash
# The benchmark divides by the number of calls that its loops claim to make, so that number must be true.
source "$(dirname "$0")/../support/test.sh"

# expect_calls PROGRAM PATTERN RANKS CALLS_IN_ALL NAMES
expect_calls() {
    enter_directory "$1-$2"
    expect_equal "$(run_traced "$3" "$1" "$2" 60 | jq --slurp 'map(.calls) | unique[]')" 60 "calls claimed by $1 $2"
    expect_equal "$(count_calls . --calls "$5")" "$4" "calls made by $1 $2"
}

expect_calls call_loop iprobe 1 60 MPI_Iprobe
expect_calls call_loop exchange 1 60 MPI_Irecv,MPI_Isend,MPI_Waitall
expect_calls call_loop allreduce 1 60 MPI_Allreduce
expect_calls call_loop allreduce_in_place 1 60 MPI_Allreduce
expect_calls call_loop iallreduce 1 60 MPI_Iallreduce,MPI_Wait
expect_calls call_loop iallreduce_in_place 1 60 MPI_Iallreduce,MPI_Wait
expect_calls call_loop accumulate 1 60 MPI_Type_get_true_extent,MPI_Accumulate,MPI_Win_flush_local
expect_calls call_loop get_accumulate 1 60 MPI_Type_get_true_extent,MPI_Get_accumulate,MPI_Win_flush_local
expect_calls call_loop put_get 1 60 MPI_Put,MPI_Win_flush,MPI_Get,MPI_Win_flush_local
expect_calls call_loop flush_all 1 60 MPI_Win_flush_local_all,MPI_Win_flush_all
expect_calls call_loop datatype 1 60 MPI_Type_vector,MPI_Type_commit,MPI_Type_free
expect_calls call_loop datatype_bcast 1 60 MPI_Type_match_size,MPI_Type_vector,MPI_Type_commit,MPI_Bcast,MPI_Type_free
expect_calls call_loop paths 1 60 MPI_Iprobe
expect_calls call_loop pingpong 2 120 MPI_Send,MPI_Recv
expect_calls call_loop threads 1 120 MPI_Iprobe
if command -v fortran_loop >/dev/null; then
    expect_calls fortran_loop iprobe 1 60 MPI_Iprobe
    expect_calls fortran_loop allreduce 1 60 MPI_Allreduce
fi
