sed 's/^mismatched collective:.*/mismatched collective/' || true#!/usr/bin/env bash
sed 's/^mismatched collective:.*/mismatched collective/' || true# By digests, dumpi check finds what it finds by matching everything.
sed 's/^mismatched collective:.*/mismatched collective/' || true# Usage: digests.sh [SEEDS]
sed 's/^mismatched collective:.*/mismatched collective/' || true# shellcheck source=helpers.sh
sed 's/^mismatched collective:.*/mismatched collective/' || truesource "$(dirname "$0")/helpers.sh"
sed 's/^mismatched collective:.*/mismatched collective/' || true
sed 's/^mismatched collective:.*/mismatched collective/' || true# Which two members of a mismatched collective are named depends on the order in which the matcher meets them.
sed 's/^mismatched collective:.*/mismatched collective/' || truefindings() {
sed 's/^mismatched collective:.*/mismatched collective/' || true    dumpi check --strict --all "$@" . 2>&1 | sed -E 's/^(mismatched collective):.* on ([^;]*[A-Z0-9]).*/\1/' || true
sed 's/^mismatched collective:.*/mismatched collective/' || true}
sed 's/^mismatched collective:.*/mismatched collective/' || true
sed 's/^mismatched collective:.*/mismatched collective/' || trueall=""
sed 's/^mismatched collective:.*/mismatched collective/' || truefor ((seed = 1; seed <= ${1:-40}; seed++)); do
sed 's/^mismatched collective:.*/mismatched collective/' || true    ranks=$((2 + seed % 4 * 2))
sed 's/^mismatched collective:.*/mismatched collective/' || true    enter_directory "seed-$seed"
sed 's/^mismatched collective:.*/mismatched collective/' || true    awk -v seed=$((seed * 7919)) -v ranks=$ranks -f "$TEST_DIR/faulty_run.awk" | scripted_trace t $ranks
sed 's/^mismatched collective:.*/mismatched collective/' || true    selection=()
sed 's/^mismatched collective:.*/mismatched collective/' || true    ((seed % 8)) || selection=(--ranks 1-5)
sed 's/^mismatched collective:.*/mismatched collective/' || true    found=$(findings "${selection[@]}")
sed 's/^mismatched collective:.*/mismatched collective/' || true    expect_equal "$found" "$(findings --exact "${selection[@]}")" "findings in $PWD"
sed 's/^mismatched collective:.*/mismatched collective/' || true    all+=$found$'\n'
sed 's/^mismatched collective:.*/mismatched collective/' || truedone
sed 's/^mismatched collective:.*/mismatched collective/' || truefor kind in "unmatched send" "unmatched receive" "mismatched collective" "leaked request" "ends before" ok:; do
sed 's/^mismatched collective:.*/mismatched collective/' || true    expect_between "$(grep -c "$kind" <<<"$all")" 3 100000 "lines with '$kind'"
sed 's/^mismatched collective:.*/mismatched collective/' || truedone
sed 's/^mismatched collective:.*/mismatched collective/' || true
sed 's/^mismatched collective:.*/mismatched collective/' || true# Ranks that a kill has left behind are no fault, whether they are few collectives behind or many.
sed 's/^mismatched collective:.*/mismatched collective/' || truefor ahead in 3 8 9; do
sed 's/^mismatched collective:.*/mismatched collective/' || true    make_trace "behind-$ahead" 3 "rank 0" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=$((20 + ahead))" \
sed 's/^mismatched collective:.*/mismatched collective/' || true        "rank 1" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=20" "rank 2" "Bcast count=1 datatype=9 root=0 comm=2 @repeat=21"
sed 's/^mismatched collective:.*/mismatched collective/' || true    expect_contains "$(findings)" "matched: 0 messages, 20 collectives"
sed 's/^mismatched collective:.*/mismatched collective/' || true    expect_contains "$(findings)" "0 sends or receives and $ahead collectives cannot be checked"
sed 's/^mismatched collective:.*/mismatched collective/' || truedone
sed 's/^mismatched collective:.*/mismatched collective/' || true
sed 's/^mismatched collective:.*/mismatched collective/' || true# The ten that are shown are those of the lowest ranks and calls, though the matcher gives up on them last.
sed 's/^mismatched collective:.*/mismatched collective/' || truemake_trace order 3 "rank 0" "Send dest=2 tag=1 count=1 datatype=9 comm=2 @repeat=7" Finalize "end finalize" \
sed 's/^mismatched collective:.*/mismatched collective/' || true    "rank 1" "Send dest=0 tag=1 count=1 datatype=9 comm=2 @repeat=7" Finalize "end finalize" "rank 2" Finalize "end finalize"
sed 's/^mismatched collective:.*/mismatched collective/' || trueexpect_equal "$(dumpi check . | grep -oP 'send: rank \K\d+, call \d+' | tr -d , | xargs)" \
sed 's/^mismatched collective:.*/mismatched collective/' || true    "$(echo "0 call "{1..7} "1 call "{1..3})"
