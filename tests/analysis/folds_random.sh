#!/usr/bin/env bash
# Every command says the same of a run whose polls are folded as of that run with every poll.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# on_both COMMAND...: it prints the same in both directories.
on_both() {
    (cd single && "$@") >single.txt
    (cd folded && "$@") >folded.txt
    [[ -s single.txt ]] || fail "$* prints nothing"
    expect_same_files folded.txt single.txt
}

sums() {
    dumpi stats --format json "$@" | jq -S '.calls | map_values([.count, .time_ns, .cpu_ns, .longest_ns, .empty_polls])'
}

analyses() {
    # A fold has neither its shortest call nor the gap before each.
    local exact='del(.. | objects | .shortest_ns, .before_ns)'
    dumpi stats --format json --by call,rank,thread,comm,site,path,region . | jq -S ".total.before_ns, $exact"
    dumpi stats --format json --calls 'Wtime,Test*' . | jq -S "$exact"
    dumpi waits --format json --by cause,path,rank,thread . | jq -S .
    dumpi matrix --format json . | jq -S .
    dumpi check --format json . | jq -S .
    dumpi info --format json . | jq -S '.calls | map_values(.made)'
    dumpi2ascii -F t-0001.bin | awk '{ print $1, $2, $3 }'
    dumpistats --bin=all --count=all --count='MPI_Test.*' --time=mpi --time=MPI_Iprobe -i t.meta -o table >/dev/null
    cat table*
    dumpi dump --format jsonl . | jq -cs 'group_by([.rank, .thread, .call, .site])[] |
        [.[0].call, (map(.folded // 1) | add), (map(.end_ns - .start_ns) | add), (map(.cpu_end_ns - .cpu_start_ns) | add)]'
}

simulations() {
    dumpi flatten . -o ../flat/t --force 2>/dev/null
    dumpi dump --format jsonl ../flat
    dumpi convert --force --to simgrid . -o ../simgrid 2>/dev/null
    cat ../simgrid/rank-*
}

# The time and the calls of each function.
timelines() {
    dumpi convert --force --to chrome . -o ../chrome 2>/dev/null
    jq -c '.traceEvents | map(select(.ph == "X")) | group_by(.name)[] |
        [.[0].name, (map(.dur * 1000 | round) | add), (map(.args."call.folded" // 1) | add)]' ../chrome
    dumpi convert --force --to paraver . -o ../paraver 2>/dev/null
    awk -F : '$1 == 1 { ns[$4 ":" $5 ":" $8] += $7 - $6 } $1 == 2 && $7 ~ /^5000000.$/ && $8 { calls++ }
        $1 == 2 && $7 == 50100100 { calls += $8 - 1 } END { print calls; for (state in ns) print state, ns[state] }' ../paraver.prv | sort
}

# through FORMAT: exports the run and imports it.
through() {
    dumpi convert --force --to "$1" . -o ../exported 2>/dev/null
    rm -rf ../imported
    dumpi convert --to dumpi ../exported -o ../imported/t 2>/dev/null
    rm -r ../exported
    # OTF2 does not say whether a single probe has failed.
    sums ../imported | jq 'map_values(.[:4])'
    dumpi stats --format json ../imported | jq .unrecorded
}

for seed in 2 3; do
    enter_directory "seed$seed"
    mkdir single folded chunked flat
    awk -v seed=$seed -f "$TEST_DIR/random_polls.awk" >script
    scripted_trace folded/t 2 <script
    sed 's/^folded //' script | scripted_trace single/t 2
    printf '%s\n' numprocs=2 fileprefix=t | tee single/t.meta >folded/t.meta
    expect_equal "$(dumpi info --format json folded | jq .calls_folded)" "$(grep -c ^folded script)" "folded calls"
    on_both analyses
    on_both timelines
    # With several threads, which gap a poll's time is taken from depends on when the others made their calls.
    ((seed % 2 == 0)) || on_both simulations

    # In small chunks, and left as by a kill.
    sed -E 's/^rank .*/& chunk=4096/; /^end /d' script | scripted_trace chunked/t 2
    expect_equal "$(sums chunked 2>/dev/null)" "$(sums single)" "sums of the killed run"
    dumpi recover chunked >/dev/null
    expect_equal "$(dumpi dump chunked)" "$(dumpi dump folded)" "the recovered run"
    dumpi check chunked >/dev/null
done

on_both through heph
expect_equal "$(dumpi dump --paths imported)" "$(dumpi dump --paths folded)" "the import from Heph"
if have_feature babeltrace; then
    on_both through ctf
    expect_equal "$(dumpi dump --paths imported)" "$(dumpi dump --paths folded)" "the import from CTF"
fi
! have_feature otf2 || on_both through otf2
! have_feature simgrid || on_both dumpi replay --format json .
