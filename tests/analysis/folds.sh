#!/usr/bin/env bash
# What the commands make of a fold, by values worked out by hand.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

test="Test request=2 flag=0"
counts='.calls | [.MPI_Test, .MPI_Wtime] | map([.count, .time_ns])'

folded_run killed ""
expect_equal "$(exits 1 dumpi hang --format json . 2>/dev/null | jq -c '[.. | objects | select(.polls) | [.polls, .start_ns]]')" \
    "[[603,100000003000]]"
expect_answer stats "$counts" "[[603,60900],[399,7980]]" 2>/dev/null

folded_run whole "" Finalize "end finalize"
whole=$PWD
expect_answer stats "[($counts), (.calls.MPI_Test | .longest_ns, .empty_polls), .unrecorded]" \
    "[[[603,60900],[399,7980]],700,603,{}]"
expect_answer info '[.calls_made, .calls_recorded, .calls_folded, .calls.MPI_Wtime]' \
    '[1005,5,1000,{"made":399,"recorded":0,"folded":399}]'
expect_contains "$(dumpi info .)" "603  MPI_Test (2 recorded, 601 folded)"
expect_contains "$(dumpi2ascii -F t-0000.bin)" "MPI_Test called 603 times and ignored 601 times"
expect_equal "$(dumpi2ascii t-0000.bin | grep -c 'entering')" 5 "classic records"

# ---- dump ----

expect_sums_of_dump .
capture dumpi dump --calls Wtime,Test .
expect_output 0 "rank 0  0.000002000 +0.000000100  MPI_Test(request=2, flag=0)" \
    "rank 0  0.000002100 +0.000060700  MPI_Test folded=601 span=0.001000900 longest=0.000000700" \
    "rank 0  0.000002100 +0.000007980  MPI_Wtime folded=399 span=0.001000900 longest=0.000000020" \
    "rank 0  0.001003000 +0.000000100  MPI_Test(request=2, flag=0)"
expect_equal "$(dumpi dump --format jsonl --calls Wtime --from 10us --to 20us . | jq -c '[.folded, .span_ns, .longest_ns]')" \
    "[399,1000900,20]"
expect_equal "$(dumpi dump --calls Wtime --to 2us .)" ""
expect_equal "$(dumpi dump --format csv --calls Wtime . | cut -d , -f 3,15- | xargs)" \
    "call,folded,span_ns,longest_ns MPI_Wtime,399,1000900,20"

# ---- Selected times ----

# A quarter of the fold has 150 tests and 100 calls of MPI_Wtime, each of the mean length.
expect_answer stats "$counts" "[[151,15250],[100,2000]]" --to 252.325us
expect_answer stats "$counts" "[[301,30400],[199,3980]]" --from 252.325us --to 752.775us
expect_answer stats "$counts" "[[151,15250],[100,2000]]" --from 752.775us
expect_answer waits '.by_rank[0].mpi_ns' $((30400 + 3980)) --from 252.325us --to 752.775us

dumpistats -b 'all by 0.0005' -c MPI_Test -c MPI_Wtime -i t.meta -o sliced
expect_equal "$(awk '!/^#/ { print $6, $7 }' sliced-bin0-{0,1,2}.tbl | xargs)" "300 198 300 200 3 1" "calls by slice"

if have_feature zstd; then
    folded_run chunks chunk=4096 "$test @repeat=200" Finalize "end finalize"
    dumpi pack . -o ../packed/ 2>/dev/null
    expect_equal "$(dumpi dump ../packed)" "$(dumpi dump .)" "the packed run"
    dumpi pack --time-resolution 1us "$whole" -o ../rounded/ 2>/dev/null
    cd ../rounded
    expect_answer stats "$counts" "[[603,60700],[399,7980]]"

    # Each packet but the first begins with a fold, or a little after one.
    mapfile -t folds < <(for _ in {1..400}; do printf '%s\n' "folded $test @repeat=99" "$test"; done)
    make_trace packets 1 "rank 0 chunk=4096" "Init_thread required=3 provided=3" "$test" "${folds[@]}" "end finalize"
    dumpi pack . -o ../packed_folds/ 2>/dev/null
    for to in 5 10 15 20; do
        expect_equal "$(cd ../packed_folds && ask stats .calls.MPI_Test.count --to "$to.0005ms")" $((to * 1000))
    done
fi

# ---- A clock that runs 10% slow ----

folded_run drifting "" Finalize "property clock.init 100000000000%200%200" "property clock.finalize 101000000000%20100000000%200" \
    "end finalize"
expect_equal "$(dumpi dump --format jsonl --calls Wtime . | jq -c '[.end_ns - .start_ns, .span_ns, .longest_ns]')" \
    "[8778,1100990,22]"

# ---- Communicators ----

probe="Iprobe source=0 tag=0 flag=0"
make_trace comms 1 "rank 0" Init "$probe comm=2" "folded $probe comm=2 @repeat=10" "$probe comm=2" "Comm_rank comm=3 rank=0" \
    "$probe comm=3" "folded $probe comm=3 @repeat=20" "$probe comm=3" \
    "$probe comm=2" "folded $probe comm=2 @repeat=40" "$probe comm=2" Finalize "end finalize"
expect_answer stats '[.by_comm[].count] | sort' "[2,14,23,40]" --by comm
expect_contains "$(dumpi stats --by comm .)" "(several)"

# ---- Copies ----

enter_directory copies
dumpi2dumpi -M MPI_Wtime -i "$whole/t-0000.bin" -o t-0000.bin
expect_answer info '[.calls.MPI_Test.folded, .calls.MPI_Wtime]' '[601,{"made":399,"recorded":0}]'
dumpi2dumpi -M MPI_Test -i "$whole/t-0000.bin" -o t-0000.bin
expect_answer info '[.calls_made, .calls_recorded, .calls_folded]' '[1005,3,0]'
dumpi2dumpi -W -i "$whole/t-0000.bin" -o t-0000.bin
expect_equal "$(dumpi dump --calls Wtime .)" "rank 0  MPI_Wtime folded=399"

# ---- The report ----

dumpi report "$whole" -o report.html 2>/dev/null
expect_contains "$(<report.html)" '"calls":1005,"calls_kept":1005'
expect_contains "$(<report.html)" '"call":"MPI_Wtime","activity":5,"folded":399'
