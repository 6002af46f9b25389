#!/usr/bin/env bash
# By digests, dumpi check finds what it finds by matching everything.
# Usage: digests.sh [SEEDS]
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# Which two members of a mismatched collective are named depends on the order in which the matcher meets them.
findings() {
    exits '0|1' dumpi check --strict --all "$@" . 2>&1 | sed 's/^mismatched collective:.*/mismatched collective/'
}

all=""
for ((seed = 1; seed <= ${1:-24}; seed++)); do
    ranks=$((2 + seed % 4 * 2))
    enter_directory "seed-$seed"
    awk -v seed=$((seed * 7919)) -v ranks=$ranks -f "$TEST_DIR/faulty_run.awk" | scripted_trace t $ranks
    selection=()
    ((seed % 8)) || selection=(--ranks 1-5)
    found=$(findings "${selection[@]}")
    expect_equal "$found" "$(findings --exact "${selection[@]}")" "findings in $PWD"
    all+=$found$'\n'
done
for kind in "unmatched send" "unmatched receive" "mismatched collective" "leaked request" "ends before" ok:; do
    expect_between "$(grep -c "$kind" <<<"$all")" 3 100000 "lines with '$kind'"
done

# Ranks that a kill has left behind are no fault, whether they are few collectives behind or many.
for ahead in 3 8 9; do
    make_trace "behind-$ahead" 3 "rank 0" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=$((20 + ahead))" \
        "rank 1" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=20" "rank 2" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=21"
    expect_contains "$(findings)" "matched: 0 messages, 20 collectives"
    expect_contains "$(findings)" "0 sends or receives and $ahead collectives cannot be checked"
done

make_trace unplaced 2 "rank 0" "Barrier comm=9 @repeat=2" "Barrier comm=2" Finalize "end finalize" \
    "rank 1" "Barrier comm=9" "Barrier comm=2" Finalize "end finalize"
expect_contains "$(findings)" "0 sends or receives and 3 collectives cannot be checked"
expect_equal "$(findings)" "$(findings --exact)"

# The ten that are shown are those of the lowest ranks and calls, though the matcher gives up on them last.
make_trace order 3 "rank 0" "Send dest=2 tag=1 count=1 datatype=9 comm=2 @repeat=7" Finalize "end finalize" \
    "rank 1" "Send dest=0 tag=1 count=1 datatype=9 comm=2 @repeat=7" Finalize "end finalize" "rank 2" Finalize "end finalize"
expect_equal "$(dumpi check . | grep -oP 'send: rank \K\d+, call \d+' | tr -d , | xargs)" \
    "$(echo "0 call "{1..7} "1 call "{1..3})"
