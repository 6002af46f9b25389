#!/usr/bin/env bash
# Two ranks that poll for each other, with their folds still open, are read as they would be without folds.
source "$(dirname "$0")/helpers.sh"

for polls in all fold; do
    enter_directory $polls
    DUMPI_POLLS=$polls exits "$NONZERO" run_traced 2 "${SCRIPTED[@]}" -s 2 24 &>../log &
    eventually has_stalled 2 1
    expect_as_in_ledger unlike_counts unlike_times
    kill_poller $!
    # Copies do not tell when the ranks died, which is by the real clock.
    mkdir copy
    cp ./*.{bin,live,meta} copy
    for stage in killed recovered; do
        [[ $stage == killed ]] || dumpi recover copy >/dev/null
        exits 1 dumpi hang --format json copy 2>/dev/null | jq . >$stage.json
        answers_of copy figures_but_gaps >>$stage.json
    done
done

expect_same_files killed.json ../all/killed.json
expect_same_files recovered.json ../all/recovered.json
# The program ends with 3,000 polls, and stalls in the next.
expect_equal "$(jq --compact-output --slurp '.[0] | [.verdict, .ranks[].calls[].polls]' killed.json)" '["deadlock",3001,3001]'
expect_between "$(check_folds copy/*-0000.bin ../all/copy/*-0000.bin | jq .folded)" 10000 1000000 "folded calls"
