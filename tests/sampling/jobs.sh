#!/usr/bin/env bash
# Samples say which function ran, in which thread and before which call, and leave out what is not the program's.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_mix SUMMED
expect_mix() {
    expect_ms '.function == "relax" and .next == "exchange" and .thread == 0' 120
    expect_ms '.function == "assemble" and .next == "reduce"' 50
    expect_ms '.function == "helper_work" and .next == "help" and .thread == 1' 40
    expect_ms '.function == "early_work" and .worker' 60
    expect_ms '(.function == "late_work" or .function == "(unknown)") and .worker' 100
    expect_between "$(sampled_ms '.function == "late_work"')" 30 150 "ms of a thread made after MPI_Init"
    expect_equal "$(sampled_ms ".function == \"in_callback\" or .function == \"while_paused\" or .summed != $1")" 0
    # Rank 1 has spun in MPI for as long as rank 0 has computed.
    list_samples ./*-0001.bin >samples
    expect_between "$(sampled_ms '.worker | not')" 0 8 "ms between the calls of a rank that only waits"
}

OMPI_MCA_mpi_yield_when_idle=0 play 2 mix
expect_mix false
expect_equal "$(query_info . '[.sampled, .traces[1].samples, .traces[1].sampled_ns]')" \
    "$(jq --compact-output --slurp '[true, (map(.count) | add), (map(.ns) | add)]' samples)"
expect_match "$(dumpi info .)" "Samples +[0-9]+, for [0-9]+ ms of CPU time between the calls"
list_samples ./*-0000.bin >samples
query_calls . '[.start_ns, .end_ns]' --ranks 0 --calls MPI_Barrier >barriers
origin_ns=$(query_info . '.traces[0].properties."clock.in_init" | split(" ")[0]')
# shellcheck disable=SC2016 # a jq variable
expect_equal "$(jq --slurp --slurpfile calls barriers --argjson origin "$origin_ns" \
    'map(select(.function == "relax").at_ns) | . == sort and .[0] > $origin and .[-1] - .[0] > ($calls[8][0] - $calls[0][1])' \
    samples)" true "the samples' times"

DUMPI_MODE=profile OMPI_MCA_mpi_yield_when_idle=0 play 2 mix
expect_mix true

# The trace turns into a profile during 150 ms of calls, most of them polls.
DUMPI_MAX_SIZE=512KiB DUMPI_FORMAT=$(have_feature zstd && echo packed) play 1 flood
expect_ms '.function == "assemble" and .next == "poll_once" and (.summed | not)' 50
expect_ms '.function == "relax" and .next == "exchange"' 50
expect_between "$(sampled_ms '.function != "assemble" and .function != "relax"')" 0 40 "ms between the calls of a flood"
expect_equal "$(sampled_ms '.module | test("libmpi|libdumpi")')" 0
