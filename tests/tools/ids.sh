#!/usr/bin/env bash
# A communicator or window has one id in every command, whatever each rank's file calls it.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="count=1 datatype=9 tag=0"
# split ID KEY RANK LEADER
split() { printf '%s\n' "define comm $1 - $2 Comm_split 2 0 $3 2 $4" "Comm_split comm=2 color=0 key=0 newcomm=$1"; }

# Rank 1 gives its id 4 to two communicators in turn.
make_trace split 3 "rank 0" Init "$(split 6 70 0 0)" "Send $int dest=1 comm=6" "Barrier comm=2 @unfinished" \
    "rank 1" Init "$(split 4 70 1 0)" "Recv $int source=0 comm=4" "Comm_free comm=4" "$(split 4 71 1 2)" \
    "Barrier comm=2 @repeat=40000" "define win 5 - 90 4 71 0" "Win_create size=4 disp_unit=1 info=0 comm=4 win=5" \
    "Comm_compare comm1=2 comm2=4 result=0" "Win_fence assert=0 win=5 @unfinished" \
    "rank 2" Init "$(split 9 71 0 2)" "Recv $int source=1 comm=9 @unfinished"
dumpi recover . >/dev/null
ids() { grep -oP '(comm2?|win)"?[=:]\K\d+' | xargs; }
for format in text jsonl; do
    expect_equal "$(dumpi dump --format $format . | ids)" "1 1 1 1 1 2 2 0 2 0 2 2"
done
expect_equal "$(dumpi dump --ranks 1 --from 40ms . | ids)" "2 0 2 0"
dumpi convert --to chrome . -o chrome.json 2>/dev/null
expect_equal "$(ids <chrome.json)" "1 1 1 1 1 2 2 0 2 0 2 2"
expect_contains "$(dumpi stats --by comm .)" "comm 2 (MPI_Comm_split, 2 ranks)"
capture dumpi hang .
expect_contains "$output" "rank 2: in MPI_Recv from rank 1, tag 0, on communicator 2 (from MPI_Comm_split)"
capture dumpi hang --format json .
expect_equal "$(jq -c '[.ranks[1].calls[0].pending[0].win, .ranks[2].calls[0].pending[0].comm]' <<<"$output")" "[0,2]"

expect_contains "$(dumpi info .)" "Comms       0 MPI_COMM_WORLD: ranks 0-2
            1 from MPI_Comm_split on comm 0: ranks 0-1
            2 from MPI_Comm_split on comm 0: ranks 2,1
Windows     0 on comm 2: ranks 2,1"
expect_equal "$(dumpi info --format json --ranks 2 . | jq -c '.comms | map([.id, .members])')" "[[0,[0,1,2]],[2,[2,1]]]"

# sst-dumpi's files have only the constructors.
classic() {
    printf '%s\n' "rank $1 classic" "Comm_dup comm=2 newcomm=$2" "Barrier comm=$2" "Comm_free comm=$2" "Barrier comm=$2" \
        "Comm_dup comm=2 newcomm=$2" Finalize "end finalize"
}
make_trace classic 2 "$(classic 0 4)" "$(classic 1 7)"
expect_equal "$(dumpi dump . | grep -oP 'comm=\K[0-9l][^,)]*' | xargs)" "1 1 1 local:4 2 1 1 1 local:7 2"
