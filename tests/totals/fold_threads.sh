#!/usr/bin/env bash
# fold_threads.sh [SEED...]: threads fold their polls while others write the buffers, and end with a fold open.
source "$(dirname "$0")/helpers.sh"

THREADS=3 ROUNDS=24
export DUMPI_MEMBUF_SIZE=16384

# expect_all_folding [UNFOLDED]
expect_all_folding() {
    expect_success
    expect_sound .
    expect_equal "$(check_folds ./*.bin "$@" | jq .folding_threads)" $THREADS "threads with folds in $PWD"
}

for seed in "${@:-3}"; do
    # By the real clock they run at once.
    enter_directory "real$seed"
    traced_alone poller -t $THREADS "$seed" $ROUNDS
    expect_all_folding
    expect_as_in_ledger unlike_counts

    # Threads that take turns leave ThreadSanitizer nothing to find.
    [[ $TEST_SANITIZE != thread ]] || continue
    enter_directory "all$seed"
    DUMPI_POLLS=all traced_alone "${SCRIPTED[@]}" -t $THREADS "$seed" $ROUNDS
    expect_success
    enter_directory "folded$seed"
    traced_alone "${SCRIPTED[@]}" -t $THREADS "$seed" $ROUNDS
    expect_all_folding "../all$seed"/*.bin
    expect_as_in_ledger unlike_counts unlike_times
    expect_same_answers . "../all$seed" figures_but_gaps
done
