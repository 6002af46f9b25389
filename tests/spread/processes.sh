#!/usr/bin/env bash
# dumpi-mpi gives what dumpi gives, and its processes share the files.
# Usage: processes.sh [all]    with `all`, every command on every run; else each of either at least once
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

pairs=(whole-{flatten,pack} damaged-{check,stats} killed-{check,recover} packed-{unpack,window} classic-matrix)
[[ ${1:-} != all ]] || pairs=({whole,damaged,killed,packed,classic}-{stats,window,matrix,check,recover,pack,unpack,flatten})
processes=$(affordable_ranks 3)

# spread ARGUMENT...: the launcher is kept from seeing the status, since it would add a notice to stderr.
spread() {
    local lists=$PWD.lists
    mkdir "$lists"
    # shellcheck disable=SC2016 # for the inner shell
    TMPDIR=$lists launch -n "$processes" bash -c '
        own=$0/${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
        TMPDIR=/absent OPENED_LIST=$own.opened LD_PRELOAD=$1 dumpi-mpi "${@:2}"
        echo $? >"$own.status"' "$lists" "$(preload_list "$TEST_BUILD_DIR/tests/lib/libwatch_opens.so")" "$@"
    expect_equal "$(<"$lists/1.status")" 0 "a worker's status"
    return "$(<"$lists/0.status")"
}

make_runs
started=0
for pair in "${pairs[@]}"; do
    read -ra arguments <<<"${COMMANDS[${pair#*-}]}"
    # Most of a job's time is spent asleep, while MPI starts.
    try "$pair-spread" "${pair%-*}" spread "${arguments[@]}" &
    try "$pair" "${pair%-*}" dumpi "${arguments[@]}"
    ((++started % 3)) || wait
done
wait
for pair in "${pairs[@]}"; do
    expect_same_outcome "$pair-spread" "$pair"
done

# opened PAIR PROCESS: the ranks whose files that process has opened.
opened() {
    sed -n 's/^\(t\|flat\)-0*\([0-9]\+\)\.bin.*/\2/p' "$TEST_SCRATCH/$1-spread.lists/$2.opened" | sort -nu | xargs
}

for ((process = 0; process < processes; process++)); do
    for pair in whole-flatten whole-pack packed-unpack; do
        expect_equal "$(opened $pair $process)" "$(seq -s ' ' $process "$processes" 7)" "files of process $process in $pair"
    done
done
# To match what was in flight at a kill, a process reads a block of ranks and their neighbours.
expect_contains "$(opened killed-check 0)" " 7 8 9 "
expect_lacks "$(opened killed-check 0)" " 23 "
