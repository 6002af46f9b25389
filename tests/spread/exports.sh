#!/usr/bin/env bash
# dumpi-mpi exports what dumpi exports, and each process reads only its own ranks.
# Usage: exports.sh [all]    with `all`, every export of every run; else each of either at least once
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

declare -A OPTIONS=([ctf]="" [ovni]="" [ovni_v1]="--layout v1 --ranks 1-4" [simgrid]="--compute" [perfetto]=""
    [otf2]="" [otf2_window]="--from 10us --until 20ms")
pairs=(varied-{ctf,ovni,ovni_v1,otf2,otf2_window,perfetto} whole-simgrid damaged-{ctf,otf2} killed-ovni classic-otf2)
[[ ${1:-} != all ]] || pairs=({varied,whole,damaged,killed,packed,classic}-{ctf,ovni,ovni_v1,simgrid,perfetto,otf2,otf2_window})
processes=$(affordable_ranks 3)
need_feature otf2

make_runs
varied_run varied/t

started=0
for pair in "${pairs[@]}"; do
    way=${pair#*-}
    read -ra arguments <<<"convert --salvage --to ${way%_*} ${OPTIONS[$way]} t -o out"
    try "$pair-spread" "${pair%-*}" spread "${arguments[@]}" &
    try "$pair" "${pair%-*}" dumpi "${arguments[@]}"
    ((++started % 4)) || wait
done
wait
cd "$TEST_SCRATCH"
# An OTF2 archive has a random id, and SimGrid's list has absolute paths.
rm ./*-otf2*/out/traces.otf2
sed -i 's|.*/||' ./*-simgrid*/out/list.txt
for pair in "${pairs[@]}"; do
    expect_same_outcome "$pair-spread" "$pair"
done
expect_equal "$(grep -o 'app[0-9]' varied-ctf-spread/stderr | xargs)" "app0 app1 app2"

# All read the clock of rank 0.
for ((process = 0; process < processes; process++)); do
    for format in ctf otf2 ovni; do
        expect_equal "$(opened varied-$format $process | sed 's/^0 //')" "$(seq -s ' ' $((process ? process : processes)) "$processes" 5)" \
            "ranks of process $process in $format"
    done
    expect_equal "$(opened whole-simgrid $process)" "$(seq -s ' ' $process "$processes" 7)" "ranks of process $process in simgrid"
done
