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
# Each rank has its own calls, regions, programs, threads and groups, whose numbers all processes must agree on.
mkdir -p varied/t
for rank in 0 1 2 3 4 5; do
    next=$(((rank + 1) % 6)) last=$(((rank + 5) % 6))
    calls=(Wtime Wtick "Barrier comm=3" "Initialized flag=1" "Finalized flag=0" "Comm_rank comm=2 rank=$rank")
    printf '%s\n' "rank $rank host=h$((rank % 2)) counter=C$((rank % 3))" "property placement.cpus 0-3" \
        "property placement.bound 1" "name 7 phase$((5 - rank))" "address 99 16 /absent/app$((rank / 2)) 00" \
        "define datatype 9 - 4" Init "Function_enter fn=7" "${calls[rank]}" "Function_enter fn=99" \
        "Function_exit fn=99" "Function_exit fn=7" \
        "Send count=1 datatype=9 dest=$next tag=1 comm=2 @thread=$((rank % 3)) @repeat=20" \
        "Recv count=1 datatype=9 source=$last tag=1 comm=2 status=$last/1/4 @gap=9000000 @repeat=20" Finalize "end finalize"
done | scripted_trace varied/t/t 6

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
