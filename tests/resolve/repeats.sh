#!/usr/bin/env bash
# Communicators that are made and freed thousands of times, and sends that are never completed.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# churn NAME STEPS [FAULTY_STEP]: in each step four ranks split into pairs, which exchange a message and fence a window.
# Of three steps, two pair 0-1 and 2-3, and one 0-2 and 1-3. In the faulty step rank 0 sends twice, and in the next not at all.
churn() {
    enter_directory "$1"
    awk -v steps="$2" -v faulty="${3:--9}" 'BEGIN {
        for (rank = 0; rank < 4; rank++) {
            print "rank " rank "\nInit"
            for (step = 0; step < steps; step++) {
                place = step % 3 ? rank % 2 : int(rank / 2)
                leader = step % 3 ? rank - place : rank % 2
                key = 100 + 4 * step + leader
                print "define comm 4 -", key, "Comm_split 2 0", place, 2, leader "\nComm_split comm=2 color=0 key=0 newcomm=4"
                for (i = 0; i < 1 + (rank == 0) * ((step == faulty) - (step == faulty + 1)); i++)
                    print (place ? "Recv source=0" : "Send dest=1"), "count=1 datatype=9 tag=0 comm=4"
                print "define win 1 -", key, 4, key, "0\nWin_create size=4 disp_unit=1 info=0 comm=4 win=1"
                print "Win_fence assert=0 win=1\nWin_free win=1\nComm_free comm=4"
            }
            print "Finalize\nend finalize"
        }
    }' | scripted_trace t 4
}

edges() {
    dumpi matrix --format json . | jq -r '[.edges[] | "\(.from)>\(.to):\(.messages)"] | join(" ")'
}

# Each step has a split, and for each pair four collectives.
churn sound 18000
for exact in "" --exact; do
    # shellcheck disable=SC2086
    expect_contains "$(dumpi check --strict $exact .)" "matched: 36,000 messages, 162,000 collectives"
done
expect_equal "$(edges)" "0>1:12000 0>2:6000 1>3:6000 2>3:12000"
expect_equal "$(dumpi info --format json . | jq -c '[.comms[] | select(.repeats) | .members] | sort')" "[[0,1],[1,3],[2,3]]"
expect_equal "$(dumpi info --format json . | jq -c '[.comms[1:], .windows | map(.repeats // 1) | add]')" "[36000,36000]"
expect_contains "$(dumpi flatten . -o flat/t)" "4 ranks, 108,000 messages"

# Without rank 1, nothing may be put down to the rank that had its seat in other steps.
rm t-0001.bin
expect_lacks "$(exits 1 edges 2>/dev/null)" "0>2:1"

churn faulty 3000 2500
capture dumpi check .
expect_contains "$output" "faults: 2 unmatched messages, 0 mismatched collectives"

# ---- Leaks ----

# Of 30,000 sends, every third is never waited for. The first is, at the very end.
enter_directory leaks
awk 'BEGIN {
    print "rank 0\nInit"
    for (step = 0; step < 30000; step++) {
        id = 2 + int((step + 2) / 3)
        print "Isend count=1 datatype=9 dest=0 tag=0 comm=2 request=" id "\nRecv count=1 datatype=9 source=0 tag=0 comm=2"
        if (step % 3)
            print "Wait request=" id
    }
    print "Wait request=2\nFinalize\nend finalize"
}' | scripted_trace t 1
for exact in "" --exact; do
    # shellcheck disable=SC2086
    capture dumpi check --strict $exact .
    expect_match "$output" "^leaked request: rank 0, call 10: MPI_Isend of 4 bytes to rank 0, tag 0, on MPI_COMM_WORLD"$'\n'
    expect_contains "$output" "9,999 leaked requests"
    expect_contains "$output" "matched: 30,000 messages"
done
expect_equal "$(dumpi stats --format json . | jq .calls.MPI_Isend.bytes_sent)" 120000

# ---- Guesses ----

send="Isend count=1 datatype=9 dest=0 tag=0 comm=2" receive="Recv count=1 datatype=9 source=0 tag=0 comm=2 @repeat=2"
make_trace shared_id 1 "rank 0" "$send request=2 @repeat=2" "$receive" "Wait request=2" Finalize "end finalize"
expect_contains "$(dumpi check .)" "uncertain: MPI gave the same handle to other requests"
make_trace own_ids 1 "rank 0" "$send request=2" "$send request=3" "$receive" "Wait request=3" Finalize "end finalize"
expect_match "$(dumpi check .)" "^leaked request: rank 0, call 1: [^;]*$"

# hinted NAME LINE...: both ranks make communicator 4 so, and two messages go over it.
hinted() {
    local message="count=1 datatype=9 tag=0 comm=4 @repeat=2"
    make_trace "$1" 2 "rank 0" "$2 0 2 0" "${@:3}" "Send dest=1 $message" Finalize "end finalize" \
        "rank 1" "$2 1 2 0" "${@:3}" "Recv source=0 $message" Finalize "end finalize"
    capture dumpi check --strict .
}
define="define comm 4 - 70 Comm_dup 2 0" hint="Info_set info=2 key=mpi_assert_allow_overtaking value"
for way in "Comm_dup_with_info comm=2 info=2 newcomm=4" $'Comm_dup comm=2 newcomm=4\nComm_set_info comm=4 info=2' \
    $'Info_dup info=2 newinfo=3\nComm_dup_with_info comm=2 info=3 newcomm=4'; do
    hinted "overtaking${#way}" "$define" "$hint=true" "$way"
    expect_contains "$status $output" "0 matched: 0 messages"
    expect_contains "$errors" "4 sends or receives and 0 collectives cannot be checked: mpi_assert_allow_overtaking"
    hinted "orderly${#way}" "$define" "$hint=false" "$way"
    expect_contains "$status $output$errors" "0 matched: 2 messages"
done
hinted other_info "$define" "$hint=true" "Info_free info=2" "Info_create info=2" "Comm_dup_with_info comm=2 info=2 newcomm=4"
expect_contains "$output" "matched: 2 messages"
