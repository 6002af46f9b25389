#!/usr/bin/env bash
# One-sided, neighbourhood, intercommunicator and persistent traffic of real jobs, flattened and replayed.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

n=$(affordable_ranks 4)

# expect_traffic KIND MESSAGES BYTES
expect_traffic() {
    enter_directory "$1"
    mkdir t
    (cd t && run_traced "$n" exotic_traffic "$1")
    judge
    expect_equal "$(found total)/$errors" "$2 $3 0/" "$1"
    expect_replay_delivers "$2" "$3"
}

expect_traffic fence $((3 * 2 * n + 4 * n * (n / 2))) $((3 * 150 * n))
judge --collectives drop
expect_equal "$(found total)" "$((3 * 2 * n)) $((3 * 150 * n)) 0"
expect_traffic epochs $((3 * n)) $((64 * n))
expect_traffic locks $((3 * (n - 1))) $((32 * (n - 1)))
expect_equal "$(received | cut -d' ' -f1,2)" "$((24 * (n - 1))) 8"
expect_traffic neighbours $((2 * (n - 1))) $((48 * (n - 1)))
expect_traffic between $((n / 2 + n * n / 2)) $((20 * n))
expect_traffic twins $((2 * n)) $((30 * n))
expect_equal "$(query_trace f 'map(.args.count)' --ranks 0 --calls '*recv')" "[20,10]"
expect_traffic repeated $((2 * (2 * n - 1))) $((2 * (30 * (n - 1) + 32 * n)))
