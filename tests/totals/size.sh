#!/usr/bin/env bash
# A profile is no larger after a long run than after a short one, whatever the program makes and frees.
source "$(dirname "$0")/helpers.sh"

export DUMPI_MODE=profile
# Only the numbers in it grow longer, and the series over time fills up.
SLACK=8192

bytes_in() {
    cat "$1"/*-0000.* | wc -c
}

# Even the shorter run has more threads than a profile tells apart.
for rounds in 1280 6400; do
    enter_directory churn$rounds
    run_traced 2 churn $rounds
    expect_sound . 2>check.txt
    # The sizes from 1 to 64 add up to 2,080.
    expect_equal "$(as_json matrix . | jq --compact-output '.edges | map([.messages, .bytes]) | unique')" \
        "[[$rounds,$((rounds * 2080 / 64))]]"
    expect_equal "$(as_json stats . | jq .calls.MPI_Wtime.count)" $((2 * rounds)) "calls of short-lived threads"
done
expect_between "$(bytes_in .)" 1 $(($(bytes_in ../churn1280) + SLACK)) "bytes after 5 times the rounds"

# The .live file does not grow either.
for rounds in 3000 30000; do
    enter_directory live$rounds
    exits 137 run_alone "${SCRIPTED[@]}" -s -p 10 6 $rounds &
    eventually has_stalled 1 1
    kill_poller $!
done
expect_between "$(bytes_in .)" 1 $(($(bytes_in ../live3000) + SLACK)) "bytes of a killed run with 10 times the rounds"
expect_between "$(bytes_in .)" 1 1000000 "bytes of a killed run"
