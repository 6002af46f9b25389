#!/usr/bin/env bash
# dumpi-mpi gives what dumpi gives, and its processes share the files.
# Usage: processes.sh [all]    with `all`, every command on every run; else each of either at least once
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

pairs=(whole-{flatten,pack} damaged-{check,stats} killed-{check,recover} packed-{unpack,window} classic-matrix paths-{tree,check}
    profile-{tree,check})
[[ ${1:-} != all ]] || pairs=({whole,damaged,killed,packed,classic}-{stats,window,matrix,check,recover,pack,unpack,flatten}
    paths-{stats,tree,check} profile-{tree,matrix,check,pack})
processes=$(affordable_ranks 3)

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

for ((process = 0; process < processes; process++)); do
    for pair in whole-flatten whole-pack packed-unpack; do
        expect_equal "$(opened $pair $process)" "$(seq -s ' ' $process "$processes" 7)" "files of process $process in $pair"
    done
done
