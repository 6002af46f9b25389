#!/usr/bin/env bash
# Each of sst-dumpi's runs gets a page, whose timeline has the calls that `dumpi dump` gives times for.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

runs=("$CORPUS"/*/*.meta)
expect_between "${#runs[@]}" "$CORPUS_RUNS" 1000 "runs in the corpus"
for run in "${runs[@]}"; do
    capture dumpi report --force "$run" -o page.html
    expect_output 0 page.html
    extract_data
    timed=$(dumpi dump --format csv "$run" | awk -F, '$3 ~ /^MPIO?_/ && $4 != "" { count++ } END { print count + 0 }')
    expect_equal "$(data '.timeline | [.calls, ([.rows[].calls[]] | length / 3)]')" "[$timed,$timed]" "calls of $run"
done
