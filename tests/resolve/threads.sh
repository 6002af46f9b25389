#!/usr/bin/env bash
# An eager stream keeps its horizon, and waits, report and hang say the same on any number of threads.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_same_for_all_jobs TRACE STATUS
expect_same_for_all_jobs() {
    local jobs
    for jobs in 1 4; do
        {
            exits "$2" dumpi waits --format json --jobs $jobs "$1"
            exits "$2" dumpi hang --format json --jobs $jobs "$1"
            exits "$2" dumpi report --force --jobs $jobs "$1" -o page.html
            cat page.html
        } >jobs-$jobs 2>&1
    done
    expect_same_files jobs-4 jobs-1
}

# Long enough for several pages of foresight, a far pass and two batches of delays.
mkdir long
halo_run long/t 2 2 1 1200
expect_same_for_all_jobs long 0
# A step of 14 calls takes 88 us, and a rank rests after 19.
expect_match "$(list_events horizon,eager long)" '^late 0 lead ([0-9]+)$'
expect_between "${BASH_REMATCH[1]}" $((18 * 88000)) $((1000000 + 2 * 20 * 88000)) "the lead in ns"
# All wait for the last to enter.
expect_equal "$(dumpi waits --calls MPI_Allreduce --format json long | jq .total.wait_ns)" \
    "$(dumpi dump --calls MPI_Allreduce --format jsonl long |
        jq --slurp 'group_by(.rank) | map(map(.start_ns)) | transpose | map(4 * max - add) | add')"

if have_feature zstd; then
    dumpi pack long -o packed/t >/dev/null
    expect_equal "$(dumpi waits --jobs 4 packed)" "$(dumpi waits --jobs 1 long)" "the packed run"
fi

mkdir killed
halo_run killed/t 4 3 3 4 killed
flip_bit killed/t-0007.live 20
expect_same_for_all_jobs killed 1
