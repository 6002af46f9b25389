#!/usr/bin/env bash
# dumpi hang on runs whose state is known.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

int="count=1 datatype=9"
world="on MPI_COMM_WORLD"
# Each prints a call on MPI_COMM_WORLD, from PEER, TAG and more words.
recv() { echo "Recv $int source=$1 tag=$2 comm=2 ${*:3}"; }
send() { echo "Send $int dest=$1 tag=$2 comm=2 ${*:3}"; }
irecv() { echo "Irecv $int source=$1 tag=$2 comm=2 request=$3"; }
isend() { echo "Isend $int dest=$1 tag=$2 comm=2 request=$3"; }
# subgroup ID KEY RANK SIZE LEADER [NAME [REMOTE_SIZE REMOTE_LEADER]]
subgroup() { echo "define comm $1 ${6:--} $2 Comm_split 2 0 $3 $4 $5 ${7:-0} ${8:-0} 0"; }

# job NAME RANKS LINE...
job() {
    make_trace "$@"
    capture dumpi hang .
}

# expect_verdict '[VERDICT,CYCLES,CULPRITS]'
expect_verdict() {
    capture dumpi hang --format json .
    expect_equal "$(jq -c '[.verdict, .cycles, .culprits]' <<<"$output")" "$1" "$output"
}

job pair 2 "rank 0" "$(recv 1 7 @unfinished)" "rank 1" "$(recv 0 8 @unfinished)"
expect_output 1 "Deadlock: a cycle of 2 ranks, each waiting for the next: 0 -> 1 -> 0" \
    "  rank 0: in MPI_Recv from rank 1, tag 7, $world" "  rank 1: in MPI_Recv from rank 0, tag 8, $world"
killed=$output
dumpi recover . >/dev/null
capture dumpi hang .
expect_output 1 "$killed"
capture dumpi hang --format json .
expect_equal "$(jq -c '.ranks[1].calls[0].pending' <<<"$output")" \
    '[{"call":"MPI_Recv","source":0,"tag":8,"comm":"MPI_COMM_WORLD","needs":"all","rank_ranges":[[0,0]]}]'

job ring 100 "$(for rank in {0..99}; do
    echo "rank $rank"
    send $(((rank + 1) % 100)) 0 @unfinished
done)"
expect_output 1 "Deadlock: a cycle of 100 ranks, each waiting for the next: 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> ... -> 99 -> 0" \
    "  ranks 0-99: in MPI_Send to rank+1, tag 0, $world"

# Killed in the middle of an exchange: rank 0's message has been sent.
job moving 2 "rank 0" "$(recv 1 0 @unfinished)" "rank 1" "$(send 0 0)" "$(recv 0 0 @unfinished)"
expect_verdict '["held_up",[],[0]]'
job drained 2 "rank 0" "$(recv -1 -1 status=1/0/4)" "$(recv 1 0 @unfinished)" \
    "rank 1" "$(send 0 0)" "$(recv 0 0 @unfinished)"
expect_verdict '["deadlock",[[0,1]],[]]'

job late 4 "rank "{0,1,3}$'\nBarrier comm=2\nBarrier comm=2 @unfinished' "rank 2" "Barrier comm=2" Wtime
expect_output 0 "Held up, or only behind: rank 2 holds up ranks 0-1,3" \
    "Such waits have ended before, and the trace does not tell how long this one lasted." \
    "  ranks 0-1,3: in MPI_Barrier $world, waiting for rank 2" "  rank 2: outside MPI, after MPI_Wtime"

job mismatch 3 "rank "{0,1}$'\nBarrier comm=2 @unfinished' "rank 2" "Allreduce $int op=3 comm=2 @unfinished"
expect_output 1 "Deadlock: a cycle of 2 ranks, each waiting for the next: 0 -> 2 -> 0" \
    "  ranks 0-1: in MPI_Barrier $world, waiting for rank 2; rank 2 called MPI_Allreduce instead" \
    "  rank 2: in MPI_Allreduce $world, waiting for ranks 0-1; ranks 0-1 called MPI_Barrier instead"
job roots 2 "rank 0" "Bcast $int root=1 comm=2 @unfinished" "rank 1" "Bcast $int root=0 comm=2 @unfinished"
expect_contains "$output" "rank 1 gave root 0 instead of 1"

job finalize 2 "rank 0" "Finalize @unfinished" "rank 1" "$(recv 0 1 @unfinished)"
expect_contains "$output" "rank 0: in MPI_Finalize, waiting for rank 1"
expect_verdict '["deadlock",[[0,1]],[]]'
job gone 2 "rank 0" "end exit" "rank 1" "$(recv 0 1 @unfinished)"
expect_contains "$output" "Deadlock: rank 0 ended while others still wait for it"
job aborted 2 "rank 0" "Abort comm=2 errorcode=3" "end abort" "rank 1" "$(recv 0 1 @unfinished)"
expect_verdict '["held_up",[],[0]]'
job normal 2 "rank "{0,1}$'\nFinalize\nend finalize'
expect_output 0 "No hang: the job ended normally" "  ranks 0-1: finished MPI_Finalize"

# Of three receives and a send, only those without a partner are listed; one message serves one receive.
job waitall 3 "rank 0" "$(irecv 1 5 2)" "$(irecv 1 5 3)" "$(irecv 2 6 4)" "$(isend 2 9 5)" "$(irecv -2 0 6)" \
    "Waitall count=6 array_of_requests=2,3,4,5,6,1 @unfinished" \
    "rank 1" "$(send 0 5)" "rank 2" "$(recv 0 9)"
expect_output 0 "Held up: ranks 1-2 hold up rank 0" "  rank 0: in MPI_Waitall, waiting for" \
    "      MPI_Irecv from rank 1, tag 5, $world" "      MPI_Irecv from rank 2, tag 6, $world" \
    "  rank 1: outside MPI, after MPI_Send" "  rank 2: outside MPI, after MPI_Recv"

# Rank 1 waits for rank 0 and rank 2 computes. Only a wait that needs rank 1 for sure is a deadlock.
three() {
    make_trace "$1" 3 "rank 0" "${@:2}" "rank 1" "$(recv 0 1 @unfinished)" "rank 2" Wtime
}
three all "$(irecv 1 0 2)" "$(irecv 2 0 3)" "Waitall count=2 array_of_requests=2,3 @unfinished"
expect_verdict '["deadlock",[[0,1]],[]]'
three any "$(irecv 1 0 2)" "$(irecv 2 0 3)" "Waitany count=2 array_of_requests=2,3 @unfinished"
expect_verdict '["held_up",[],[2]]'
three wildcard "$(recv -1 0 @unfinished)"
expect_verdict '["held_up",[],[2]]'
three buffered "$(isend 1 0 2)" "$(irecv 2 0 3)" "Waitall count=2 array_of_requests=2,3 @unfinished"
expect_verdict '["held_up",[],[2]]'
three partly "$(irecv 1 0 2)" "$(irecv 2 0 3)" "Waitany count=2 array_of_requests=2,3 index=1 status=2/0/4" \
    "Waitany count=2 array_of_requests=2,1 @unfinished"
expect_verdict '["deadlock",[[0,1]],[]]'
three spinning "$(irecv 1 0 2)" "Test request=2 flag=0 @repeat=50" Wtime "Test request=2 @unfinished"
expect_verdict '["deadlock",[[0,1]],[]]'
three probing "Iprobe source=1 tag=4 comm=2 flag=0 @repeat=50"
capture dumpi hang .
expect_contains "$output" "rank 0: polling with MPI_Iprobe from rank 1, tag 4, $world"
three glancing "Iprobe source=1 tag=4 comm=2 flag=0"
expect_verdict '["held_up",[],[0]]'
three working "Iprobe source=1 tag=4 comm=2 flag=0 @repeat=50 @gap=50000000 @cpu=50000000"
expect_verdict '["possible_deadlock",[[0,1]],[]]'
three threads "$(send 2 0 @thread=1)" "$(recv 1 0 @unfinished)"
expect_verdict '["possible_deadlock",[[0,1]],[]]'
three both_threads "$(recv 1 2 @thread=1 @unfinished)" "$(recv 1 0 @unfinished)"
expect_verdict '["deadlock",[[0,1]],[]]'
three nested "$(recv 1 0 @depth=1 @unfinished)" "Comm_delete_attr comm=2 comm_keyval=30 @unfinished"
expect_verdict '["deadlock",[[0,1]],[]]'
job stopped 2 "rank 0" "Iprobe source=1 tag=4 comm=2 flag=0 @repeat=50" \
    "rank 1" "$(recv 0 1 @gap=60000000000 @unfinished)"
expect_verdict '["held_up",[],[0]]'

job persistent 2 "rank 0" "Recv_init $int source=1 tag=2 comm=2 request=2" "Start request=2" \
    "Wait request=2 status=1/2/4" "Start request=2" "Wait request=2 @unfinished" "rank 1" "$(send 0 2)"
expect_contains "$output" "rank 0: in MPI_Wait, waiting for MPI_Recv_init from rank 1, tag 2, $world"
barrier=("Barrier_init comm=2 info=0 request=2" "Start request=2" "Wait request=2")
job rounds 2 "rank 0" "${barrier[@]}" "Start request=2" "Wait request=2 @unfinished" "rank 1" "${barrier[@]}"
expect_contains "$output" "in MPI_Wait, waiting for MPI_Barrier_init $world, waiting for rank 1"

# Peers are world ranks, and members are found by key though their ids differ.
job split 4 "rank 0" "$(subgroup 4 70 1 2 2 even%1b)" "Recv $int source=0 tag=1 comm=4 @unfinished" \
    "rank 1" "$(subgroup 4 71 1 2 3)" "define win 1 - 90 4 71 0" "Win_fence assert=0 win=1 @unfinished" \
    "rank 2" "$(subgroup 5 70 0 2 2)" "Barrier comm=5 @unfinished" \
    "rank 3" "$(subgroup 4 71 0 2 3)" "define win 1 - 90 4 71 0" "Win_lock lock_type=2 rank=1 assert=0 win=1 @unfinished"
expect_output 1 "Deadlock: a cycle of 2 ranks, each waiting for the next: 0 -> 2 -> 0" \
    '  rank 0: in MPI_Recv from rank 2, tag 1, on communicator "even\x1b"' \
    "  rank 1: in MPI_Win_fence on window 0, waiting for rank 3" \
    "  rank 2: in MPI_Barrier on communicator 1 (from MPI_Comm_split), waiting for rank 0" \
    "  rank 3: in MPI_Win_lock on window 0; whom it waits for is unknown"
job inter 2 "rank 0" "$(subgroup 4 70 0 1 0 - 1 1)" "Recv $int source=0 tag=1 comm=4 @unfinished" \
    "rank 1" "$(subgroup 4 70 0 1 1 - 1 0)" "Recv $int source=-1 tag=1 comm=4 @unfinished"
expect_verdict '["deadlock",[[0,1]],[]]'

job missing 3 "rank 0" "$(recv 1 0 @unfinished)" "rank 2" "Barrier comm=2 @unfinished"
expect_contains "$output" "Unknown: the trace does not tell what rank 1 is doing"
expect_contains "$errors" "rank 1 of 3 is missing"

# With calls filtered out, the counts of collectives prove nothing.
job filtered 2 "rank 0" "Barrier comm=2 @repeat=3" "Barrier comm=2 @unfinished" \
    "rank 1" "skipped Barrier 3" "Barrier comm=2 @unfinished"
expect_contains "$output" "ranks 0-1: in MPI_Barrier $world; all have arrived"

# After the flight recorder, a send that began after the last receive is still evidently on its way.
filler="Wtime @repeat=5000"
job flight 2 "rank 0 keep=16384" "$filler" "$(recv 1 0 status=1/0/4)" "$(recv 1 0 @unfinished)" \
    "rank 1 keep=16384" "$filler" "$(send 0 0 @gap=5000)" "$(recv 0 0 @unfinished)"
expect_verdict '["held_up",[],[0]]'
job flight_stuck 2 "rank 0 keep=16384" "$filler" "$(recv 1 0 status=1/0/4)" "$(recv 1 0 @unfinished)" \
    "rank 1 keep=16384" "$filler" "$(send 0 0 @gap=500)" "$(recv 0 0 @unfinished)"
expect_contains "$output" $'0 -> 1 -> 0\nThe trace lacks some calls'

job joining 2 "rank "{0,1}$'\nIntercomm_create local_comm=3 local_leader=0 tag=1 @unfinished'
expect_contains "$output" "ranks 0-1: in MPI_Intercomm_create on MPI_COMM_SELF; whom it waits for is unknown"
expect_verdict '["unknown",[],[]]'

job claims 16000000 "rank 0" Wtime
expect_contains "$errors" "too few of its 16000000 ranks"
