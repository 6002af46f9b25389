#!/usr/bin/env bash
# growth.sh REPEATS: what the tracer costs each rank as the job grows to 64 ranks.
source "$(dirname "$0")/tracers.sh"

tracers=(none dumpi)
export OMPI_MCA_mpi_yield_when_idle=1

# MPICH's waiting ranks spin, so it needs a core for each.
applies() {
    [[ $TEST_MPI_FAMILY != mpich ]] || (($1 <= $(local_cores)))
}

measure() {
    choose_prefix "$2"
    run_untraced "$1" "${prefix[@]}" start_and_stop >../output
    [[ $2 == none ]] || expect_equal "$(count_calls . --calls MPI_Sendrecv_replace)" $((10 * $1)) "calls"
    jq --compact-output --slurp --argjson row "$1" --arg tracer "$2" \
        --argjson metas "$(find . -name '*.meta' | wc -l)" --argjson files "$(find . -type f | wc -l)" \
        --argjson bytes "$(find . -name '*-0001.bin' -printf '%s\n' | jq --slurp 'add // 0')" '
        def middle(key): map(key) | sort | .[length / 2 | floor];
        {$row, $tracer, $metas, $files, $bytes, init_ns: middle(.init_ns), finalize_ns: middle(.finalize_ns),
         peak_kib: middle(.peak_kib)}' ../output
}

take_turns "$1" 2 4 16 64
