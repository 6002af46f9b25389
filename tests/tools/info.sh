#!/usr/bin/env bash
# dumpi info on runs with known properties.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# placed RANK HOST CORES OFFSET
placed() {
    printf '%s\n' "rank $1 host=$2" "property command ./app%20-x" "property mpi Some%20MPI%0amore" \
        "property setting.statuses disable" "property placement.bound 1" "property placement.cores $3" \
        "property placement.cpus $3" "property placement.packages 0" "property placement.numa 0" \
        "property clock.init 100000000000%20$4%201500" "property clock.finalize 102000000000%20$4%202500" \
        "Barrier comm=2 @repeat=500"
}

make_trace small 4 \
    "$(placed 0 a 0-1 0)" "keyval mesh fine%1b" "skipped Iprobe 3000" "end finalize" \
    "$(placed 1 a 1-2 0)" "end finalize" \
    "$(placed 2 b 1 -5000000000000)" "property dropped the%20disk%20is%20full" "end abort" \
    "$(placed 3 b 0 -5000000000000)"
capture dumpi info .
expect_match "$output" '^Trace +t \([0-9.]+ .iB\)'
output=${output#*$'\n'}
expect_output 0 \
    "Started     2023-11-14 22:13:20 +0000 by user on a" \
    "Ranks       4 on 2 hosts" \
    "Duration    2.00 s from MPI_Init to MPI_Finalize" \
    "Command     ./app -x" \
    "MPI         Some MPI" \
    "Ended       ranks 0-1: normally, with MPI_Finalize" \
    "            rank 2: by MPI_Abort" \
    "            rank 3: killed; the trace is unfinished" \
    "Dropped     rank 2: the disk is full" \
    "Settings    statuses = disable" \
    'Keyvals     rank 0: mesh = fine\x1b' \
    "Placement   a: ranks 0-1, bound to cores 0-2 of package 0, NUMA node 0" \
    "            b: ranks 2-3, bound to cores 0-1 of package 0, NUMA node 0" \
    "Binding     rank 0: a: cores 0-1, CPUs 0-1, package 0, NUMA node 0" \
    "            rank 1: a: cores 1-2, CPUs 1-2, package 0, NUMA node 0" \
    "            rank 2: b: cores 1, CPUs 1, package 0, NUMA node 0" \
    "            rank 3: b: cores 0, CPUs 0, package 0, NUMA node 0" \
    "Warning     ranks 0-1 share core 1 on a" \
    "Clock       a: offset 0.000000000 s +/- 1.50 us at MPI_Init, 0.000000000 s +/- 2.50 us at MPI_Finalize" \
    "            b: offset -5000.000000000 s +/- 1.50 us at MPI_Init, -5000.000000000 s +/- 2.50 us at MPI_Finalize" \
    "Calls       5,000  in all (2,000 recorded)" \
    "            3,000  MPI_Iprobe (0 recorded)" \
    "            2,000  MPI_Barrier"
expect_contains "$errors" "the trace of rank 3 is unfinished"

ask() {
    dumpi info --format json "${@:2}" . 2>/dev/null | jq -c "$1"
}
expect_equal "$(ask '[.ranks, .run_id, .calls_made, .calls.MPI_Iprobe, .shared_cores]')" \
    '[4,"000000000000abcd",5000,{"made":3000,"recorded":0},[{"host":"a","ranks":[0,1],"cores":[1]}]]'
expect_equal "$(ask '.traces | map([.state, .ending])' --ranks 2-3)" '[["finished","abort"],["unfinished",null]]'
expect_equal "$(ask '.traces[0] | [.settings, .keyvals, .clock[1].error_ns]')" \
    '[{"statuses":"disable"},{"mesh":"fine\u001b"},2500]'
expect_equal "$(ask .calls_made --calls barrier)" 2000

make_trace large 200 "$(for rank in {0..199}; do
    placed "$rank" "n$((rank / 4))" $((rank % 4)) 0
    echo end finalize
done)"
capture dumpi info .
expect_between "$(wc -l <<<"$output")" 20 40 "lines for 200 ranks"
expect_contains "$output" "200 on 50 hosts"
expect_contains "$output" "... and 42 more"
expect_lacks "$output" share
expect_contains "$(dumpi info --all .)" "n49: ranks 196-199, bound to cores 0-3"
