#!/usr/bin/env bash
# random.sh [STEPS [SEED...]]: the totals of a random program are those of its trace, wherever the trace gives way
# to them.
source "$(dirname "$0")/helpers.sh"

steps=${1:-300}
seeds=("${@:2}")
((${#seeds[@]})) || seeds=(1)
SCRIPTED_MPI=$TEST_BUILD_DIR/tests/lib/libscripted_mpi.so

# record NAME [SETTING...]
record() {
    enter_directory "$seed-$1"
    run_preloaded "${BEFORE:+$BEFORE:}$TEST_TRACER:$SCRIPTED_MPI" "$ranks" env "${@:2}" \
        random_program "$seed" "$steps" steady 2>errors
    dumpi check . &>check.txt
}

expect_whole_totals() {
    expect_same_answers . "../$seed-trace" counts
}

# expect_cut MOST_BYTES: each rank's file has some of its calls, from the start on.
expect_cut() {
    local file
    for file in *.bin; do
        expect_between "$(stat --format %s "$file")" $(($1 / 8)) "$1" "bytes in $PWD/$file"
    done
    expect_equal "$(info_of . '.traces | all(.first_call == 0 and .calls_recorded > 0 and .calls_recorded < .calls_made)')" \
        true "files that were cut in $PWD"
}

for seed in "${seeds[@]}"; do
    ranks=$(affordable_ranks $((3 + seed % 3)))
    need_untraced_success "$ranks" random_program "$seed" "$steps" steady
    record trace
    whole=$(stat --format %s ./*.bin | sort -n | sed -n 1p)
    record profile DUMPI_MODE=profile
    expect_whole_totals

    record flight DUMPI_FLIGHT_RECORDER=1
    expect_equal "$(info_of . '.traces | all(.first_call > 0)')" true "the flight recorder has dropped the start"
    expect_whole_totals

    RANDOM=$seed
    for part in 1 2 3; do
        kib=$((whole * (20 * part + 15 + RANDOM % 20) / 100 / 1024))
        record "limit$part" DUMPI_MAX_SIZE=${kib}KiB DUMPI_MEMBUF_SIZE=$((part == 2 ? 4096 : 131072))
        expect_cut $((kib * 1024))
        expect_whole_totals
    done

    # Rank 0 stops early, and so has no record of the communicators that the others go on to make with it.
    enter_directory "$seed-uneven"
    traced=(env "LD_PRELOAD=$(preload_list "$TEST_TRACER:$SCRIPTED_MPI")" random_program "$seed" "$steps" steady)
    launch -n 1 env DUMPI_MAX_SIZE=512KiB "${traced[@]}" : -n $((ranks - 1)) "${traced[@]}"
    expect_equal "$(info_of . '.traces | map(.calls_recorded < .calls_made) | [.[0], any(.[1:][]; .)]')" "[true,false]" "cut ranks"
    expect_whole_totals

    have_no_sanitizer "a stand-in for the system's calls" || continue
    for part in 1 2; do
        most=$((whole * (30 * part + RANDOM % 30) / 100))
        BEFORE=$SABOTAGE record "disk$part" SABOTAGE_DISK_BYTES=$((most + 1000000)) DUMPI_MEMBUF_SIZE=65536
        expect_contains "$(<errors)" "No space left on device"
        expect_cut $((most + 1000000))
        expect_whole_totals
    done
done
