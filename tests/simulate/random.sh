#!/usr/bin/env bash
# Random runs flatten to ones that cannot deadlock, with the same bytes between ranks and the same computation.
# Usage: random.sh [SEEDS]
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

delayed=0
for ((seed = 1; seed <= ${1:-12}; seed++)); do
    ranks=$((2 + seed % 7))
    cd "$TEST_SCRATCH"
    mapfile -t scripts < <(awk -v seed=$((seed * 7919)) -v ranks=$ranks -v steps=$((seed == 1 ? 30000 : 600)) \
        -f "$TEST_DIR/random_run.awk")
    mapfile -t expected <expected
    scripted_run "seed-$seed" "${scripts[@]}"

    judge --collectives drop
    expect_equal "$(found edge)" "${expected[0]}" "edges of seed $seed"
    expect_equal "$(gaps)" "${expected[1]}" "gaps of seed $seed"
    expect_equal "$errors" ""
    [[ $output != *buffering* ]] || delayed=$((delayed + 1))

    judge --collectives keep
    expect_equal "$(found edge)/$(gaps)/$(found total 3)" "${expected[0]}/${expected[1]}/${expected[2]}" "seed $seed"
    judge
    expect_equal "$(gaps)/$errors" "${expected[1]}/" "seed $seed, expanded"
    expect_replay_delivers "$(found total 1)" "$(found total 2)"
    judge --from 50us --to 150us
done
expect_between $delayed $((seed / 2)) "$seed" "runs that needed buffering"
