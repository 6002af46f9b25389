#!/usr/bin/env bash
# random.sh [STEPS [SEED]...]: the reader agrees with what random programs saw MPI do.
source "$(dirname "$0")/../support/test.sh"

steps=${1:-200}
seeds=("${@:2}")
((${#seeds[@]})) || seeds=(1)

expect_digests_agree() {
    expect_equal "$(dumpi check --strict . 2>&1)" "$(dumpi check --strict --exact . 2>&1)" "check by digests in $PWD"
}

expect_truth() {
    expect_digests_agree
    sort truth.* >expected
    expect_between "$(wc -l <expected)" "$steps" 1000000 "facts"
    for flags in truth truth,entries,sizes truth,untimed truth,eager,threaded; do
        list_events $flags . | sort >found
        expect_same_files found expected
    done
    expect_match "$(dumpi check --strict . 2>&1 | tr -d ,)" "^matched: $(grep -c ' > ' expected) messages"
}

for seed in "${seeds[@]}"; do
    ranks=$(affordable_ranks $((4 + seed % 3)))
    need_untraced_success "$ranks" random_program "$seed" "$steps"
    enter_directory "own-$seed"
    run_traced "$ranks" random_program "$seed" "$steps"
    expect_truth
    if with_peer sst; then
        need_open_mpi
        enter_directory "sst-$seed"
        OMPI_MCA_osc=pt2pt run_preloaded "$TEST_PEER_DIR/lib/libdumpi.so" "$ranks" random_program "$seed" "$steps" classic
        expect_truth
    fi
done

# What is matched in spite of lost calls is right: the sizes are random, so a wrong partner would show.
expect_no_guess() {
    expect_digests_agree
    list_events messages,collectives . >found
    expect_between "$(grep -c ' found$' found)" 10 1000000 "found in $PWD"
    expect_between "$(grep -c "unknown.* $1" found)" 1 1000000 "unknown in $PWD"
    expect_equal "$(matching -vE ' ([0-9]+)/\1 found$|^[A-Z].* found$| unknown( (dropped|filtered|status|scope))+$' found)" "" "in $PWD"
}

ranks=$(affordable_ranks 4)
enter_directory flight
DUMPI_FLIGHT_RECORDER=1 run_traced "$ranks" random_program "${seeds[0]}" "$steps"
expect_no_guess dropped
enter_directory filtered
DUMPI_MPI_Waitall=disable DUMPI_MPI_Bcast=disable run_traced "$ranks" random_program "${seeds[0]}" "$steps"
expect_no_guess status
