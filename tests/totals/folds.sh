#!/usr/bin/env bash
# folds.sh [SEED...]: every command gives the same answers for a run whose polls were folded as for one with them all.
source "$(dirname "$0")/helpers.sh"

ROUNDS=60
# Where the tracer writes its buffer, a gap counts as idle, and the two runs would write at different places.
export DUMPI_MEMBUF_SIZE=67108864

# in_both COMMAND...: it prints the same in both runs' directories.
in_both() {
    local run
    for run in all folded; do
        (cd ../$run && "$@") >../$run.out
    done
    expect_between "$(wc -l <../all.out)" 1 100000000 "lines from $*"
    expect_same_files ../folded.out ../all.out
}

json_of() {
    as_json "$@" . | jq 'del(.process)'
}

# A fold does not tell which communicators its polls were on.
all_stats() {
    stats_of . | with_totals kept_by_folds
}

flat_run() {
    dumpi flatten . -o flat/ >/dev/null
    dumpi dump flat
}

footer() {
    dumpi2ascii -F ./*-0001.bin | awk '$2 == "called" { print $1, $3 }'
}

for seed in "${@:-1}"; do
    rm -rf ../all ../folded
    enter_directory all
    DUMPI_POLLS=all run_traced 2 "${SCRIPTED[@]}" "$seed" $ROUNDS
    enter_directory folded
    said=$(dumpi_run --no-stats -o run -- "$TEST_MPIEXEC" -n 2 "${SCRIPTED[@]}" "$seed" $ROUNDS 2>&1)
    expect_contains "$said" "polls were folded"
    expect_sound .
    expect_as_in_ledger unlike_counts unlike_times

    folded=0
    for rank in 0 1; do
        found=$(check_folds ./*-000$rank.bin ../all/*-000$rank.bin)
        expect_between "$(jq .longest_ns <<<"$found")" 9900000 10000000 "the longest fold"
        folded=$((folded + $(jq .folded <<<"$found")))
    done
    expect_equal "$(info_of . .calls_folded) $(info_of ../all .calls_folded)" "$folded 0" "folded calls"
    # A quarter or so of the calls come before folding begins.
    expect_between "$(cat ./*.bin | wc -c)" 0 $(($(cat ../all/*.bin | wc -c) / 2)) "bytes with folds"
    in_both footer
    expect_contains "$(footer)" "MPI_Testany $(print_ledger ledger.1 | jq '.rows[1].returned.count')"$'\n'

    in_both all_stats
    in_both json_of matrix --traffic all
    in_both json_of waits --by cause,path,rank,thread
    in_both flat_run
    ! have_feature simgrid || in_both json_of replay
done
