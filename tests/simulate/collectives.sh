#!/usr/bin/env bash
# Each algorithm sends the messages and bytes that its definition gives, and brings each rank what it must hear of.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expand SIZE CALL: every rank makes CALL, in which RANK stands for its rank and OWN for 10 times one more than that.
expand() {
    local scripts=() rank call
    for ((rank = 0; rank < $1; rank++)); do
        call=${2//RANK/$rank}
        scripts+=("${call//OWN/$((10 * (rank + 1)))}")
    done
    scripted_run "case-$((++cases))" "${scripts[@]}"
    judge
    expect_equal "$errors" "" "messages for $2"
}

# each SIZE EXPRESSION: its value for r from 0, with spaces between.
each() {
    local r values=()
    for ((r = 0; r < $1; r++)); do values+=($(($2))); done
    echo "${values[*]}"
}

cases=0
for n in 1 2 4 7; do
    rounds=$((n > 4 ? 3 : n / 2)) core=$((n > 4 ? 4 : n)) root=$((n / 2))
    everyone=$(each $n n) counts=$(each $n '10 * (r + 1)' | tr ' ' ,)

    expand $n Barrier
    expect_equal "$(found total)/$(heard)" "$((n * rounds)) 0 0/$everyone" "barrier of $n"
    expand $n "Bcast count=100 root=$root"
    expect_equal "$(found total 1)/$(received)" "$((n - 1))/$(each $n 'r == root ? 0 : 100')" "broadcast to $n"
    expand $n "Reduce count=100 op=3 root=$root"
    expect_equal "$(found total)/$(heard | cut -d' ' -f$((root + 1)))" "$((n - 1)) $((100 * (n - 1))) 0/$n" "reduce of $n"

    expand $n "Allreduce count=100 op=3"
    messages=$((core * (core / 2) + 2 * (n - core)))
    expect_equal "$(found total)/$(heard)" "$messages $((100 * messages)) 0/$everyone" "allreduce of $n"
    # The least that an allreduce can move is twice the vector for each rank but one.
    expand $n "Allreduce count=100003 op=3"
    expect_equal "$(found total 2)/$(heard)" "$((2 * 100003 * (n - 1)))/$everyone" "long allreduce of $n"

    expand $n "Scan count=8 op=3"
    expect_equal "$(heard)" "$(each $n 'r + 1')" "scan of $n"
    expand $n "Allgather sendcount=10 recvcount=10"
    expect_equal "$(found total 1)/$(received)/$(heard)" "$((n * rounds))/$(each $n '10 * (n - 1)')/$everyone"
    expand $n "Allgatherv commsize=$n sendcount=OWN recvcounts=$counts displs=$counts"
    expect_equal "$(received)/$(heard)" "$(each $n '5 * n * (n + 1) - 10 * (r + 1)')/$everyone" "allgatherv of $n"
    expand $n "Alltoall sendcount=10 recvcount=10"
    expect_equal "$(found total 1)/$(received)" "$((n * (n - 1)))/$(each $n '10 * (n - 1)')" "alltoall of $n"
    expand $n "Reduce_scatter commsize=$n recvcounts=$counts op=3"
    expect_equal "$(received)" "$(each $n '10 * (r + 1) * (n - 1)')" "reduce_scatter of $n"
    expand $n "Gather commrank=RANK sendcount=10 recvcount=10 root=$root"
    expect_equal "$(received)" "$(each $n 'r == root ? 10 * (n - 1) : 0')" "gather of $n"
    expand $n "Scatterv commrank=RANK commsize=$n sendcounts=$counts displs=$counts recvcount=OWN root=$root"
    expect_equal "$(received)" "$(each $n 'r == root ? 0 : 10 * (r + 1)')" "scatterv of $n"
done

# A nonblocking collective starts where it is called, and its tag is not the program's.
scripted_run overlap "Iallreduce count=8 op=3 request=2; Send count=1 dest=1; Wait request=2" \
    "Iallreduce count=8 op=3 request=2; Wait request=2; Recv count=1 source=0"
judge
expect_equal "$(flat_calls 0)/$(query_trace f 'map(.args.tag)' --calls Isend,Send --ranks 0)" "Irecv Isend Send Waitall/[1,0]"

# Kept whole, they have one order on all ranks, whatever the order of the waits.
scripted_run order "Ibarrier request=2; Ibcast count=8 root=0 request=3; Wait request=3; Wait request=2" \
    "Ibarrier request=2; Ibcast count=8 root=0 request=3; Wait request=2; Wait request=3"
judge --collectives keep
expect_equal "$(flat_calls 0), $(flat_calls 1)" "Barrier Bcast, Barrier Bcast"
judge --collectives drop
expect_equal "$(found total)/$(gaps)" "0 0 0/4500 4500"

scripted_run wide "Bcast_c count=3000000000 root=0" "Bcast_c count=3000000000 root=0"
judge --collectives keep
expect_equal "$(found total)" "3 3000000000 0"
expect_contains "$errors" "collectives are expanded: some are too large"

# The calls after a whole gather have all their arguments, also on a rank that was not its root.
after="Irecv count=8 source=PEER request=2; Isend count=8 dest=PEER request=3; Waitall count=2 array_of_requests=2,3"
scripted_run after_gather "Gather commrank=0 sendcount=4 recvcount=4 root=0; ${after//PEER/1}" \
    "Gather commrank=1 sendcount=4 root=0; ${after//PEER/0}"
judge --collectives keep
expect_equal "$(query_calls f .args.array_of_requests --calls Waitall | xargs)" "[2,3] [2,3]"
