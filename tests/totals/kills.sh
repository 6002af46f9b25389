#!/usr/bin/env bash
# kills.sh [RUNS [SEED]]: after SIGKILL at a random moment, folds and profiles have every call that had begun.
source "$(dirname "$0")/helpers.sh"

runs=${1:-2} seed=${2:-1}
RANDOM=$seed

# expect_killed THREADS CHECK...: both as it lies and once it is recovered.
expect_killed() {
    local inside under_way
    expect_equal "$status" 137 "status of the job in $PWD, which said '$errors'"
    expect_as_in_ledger "${@:2}"
    under_way=$(list_unfinished ./*.bin | sort)
    expect_between "$(wc -w <<<"$under_way")" 0 "$1" "calls under way in $PWD"
    if [[ $2 != beyond_counts ]]; then
        inside=$(print_ledger ledger.0 | jq --raw-output '.rows[] | select(.entered > .left).call' | sort)
        expect_equal "$(comm -23 <(echo -n "$inside") <(echo "$under_way"))" "" "calls under way that $PWD lacks"
    fi
    cat stats.json matrix.json | with_totals 'figures, (input | traffic)' >killed
    dumpi recover . >/dev/null
    answers_of . figures >recovered
    expect_same_files recovered killed
    expect_equal "$(list_unfinished ./*.bin | sort)" "$under_way" "calls under way in $PWD, once it is recovered"
    expect_sound . 2>check.txt
}

# The moment is that of a call, and then of a timer.
moment() {
    echo -k $(($1 + (RANDOM * 32768 + RANDOM) % ($2 - $1))) -u $((RANDOM % 300))
}

enter_directory all
DUMPI_POLLS=all traced_alone "${SCRIPTED[@]}" "$seed" 40
expect_success
calls=$(calls_in_ledger)

for ((run = 0; run < runs; run++)); do
    export DUMPI_MEMBUF_SIZE=$((run % 2 ? 4096 : 262144))
    enter_directory fold$run
    read -ra kill < <(moment $((calls * 6 / 10)) $((calls * 8 / 10)))
    traced_alone "${SCRIPTED[@]}" "${kill[@]}" -s "$seed" 40
    check_folds ./*.bin ../all/*.bin >folds.json
    expect_killed 1 unlike_counts unlike_times
    expect_same_files <(check_folds ./*.bin ../all/*.bin) folds.json
    expect_between "$(jq .folds folds.json)" 1 1000000 "folds in $PWD"

    enter_directory threads$run
    read -ra kill < <(moment 250000 350000)
    traced_alone poller -t 2 "${kill[@]}" $((seed + run)) 1000000
    expect_killed 2 unlike_counts
    check_folds ./*.bin >/dev/null

    # With no polls to speak of, many kills fall into sends.
    for setting in MODE=profile MAX_SIZE=1MiB FLIGHT_RECORDER=1; do
        enter_directory "$setting-$run"
        threads=$((1 + RANDOM % 3))
        read -ra kill < <(moment 1 30000)
        traced_alone env "DUMPI_$setting" poller -t $threads -p 0 "${kill[@]}" $((seed + run)) 1000000000
        expect_killed $threads unlike_counts
    done
    rm -r ../{fold,threads,*-}$run
done

# A thread of the tracer then copies the buffers five times a second, whatever the program is doing to them.
have_no_sanitizer "a stand-in for the system's calls" || exit 0
unset DUMPI_MEMBUF_SIZE
export SABOTAGE_NO_SHARED_MAPS=1

has_all_calls() {
    [[ $(calls_under_way) == "MPI_Test MPI_Test" && $(objections unlike_counts) == "" ]]
}

for mode in trace profile; do
    export DUMPI_MODE=$mode
    for ((run = 0; run < (runs + 3) / 4; run++)); do
        enter_directory unmapped-$mode$run
        # Records are copied whole, but a profile's sums may be of different moments.
        polls=0 checks=(beyond_counts)
        [[ $mode == profile ]] || polls=20000 checks+=(unlike_sizes)
        sabotaged poller -t 2 -p "$polls" -k 1 -u $((220000 + RANDOM * 6)) $((seed + run)) 1000000000
        expect_killed 2 "${checks[@]}"
    done

    enter_directory copied-$mode
    TEST_TRACER=$SABOTAGE:$TEST_TRACER exits 137 run_alone poller -t 2 -s "$seed" 24 2>../log &
    eventually has_stalled 1 2
    eventually has_all_calls
    kill_poller $!
    status=137
    expect_killed 2 unlike_counts
done
