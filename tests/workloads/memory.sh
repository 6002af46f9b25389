#!/usr/bin/env bash
# The tracer adds less than 16 MiB to a rank, and no more to a long run than to a short one.
source "$(dirname "$0")/../support/test.sh"

need_no_sanitizer "peak memory"

# peak_kib ROUNDS [LIBRARY]: Intel MPI takes a huge page more in some runs, so the least of several counts.
peak_kib() {
    local runs=5
    [[ $TEST_MPICC != /usr/bin/* ]] || runs=1
    while ((runs--)); do
        [[ -z ${2:-} ]] || rm -f dumpi-*
        run_untraced 1 measure_process env "LD_PRELOAD=${2:-}" object_churn "$1"
    done | jq --slurp 'map(.peak_kib) | min'
}

# added_kib ROUNDS
added_kib() {
    local traced untraced
    enter_directory "$1"
    traced=$(peak_kib "$1" "$TEST_TRACER")
    untraced=$(peak_kib "$1")
    echo $((traced - untraced))
}

# Even the short run fills the buffers several times.
short=$(added_kib 50000)
long=$(added_kib 500000)
echo "Added: $short KiB to the short run, $long KiB to the long one"
expect_between "$long" 0 16384 "KiB added to the long run"
# One byte kept for each call would show as 3.4 MiB.
expect_between $((long - short)) -1536 1536 "KiB of growth"
expect_equal "$(count_calls "$TEST_SCRATCH/500000" --calls MPI_Ibarrier)" 500000 "rounds in the long trace"
