#!/usr/bin/env bash
# `format packed`, and entering a real trace at a checkpoint.
# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# made CALL: how many the two ranks' records hold.
made() {
    dumpi stats --format json . | jq ".calls.$1.count"
}

expect_lacks "$(objdump -p "$TEST_TRACER" "$TEST_TRACER_FILE")" zstd "what the tracer is linked to"
export DUMPI_FORMAT=packed

# 609,000 calls a rank, with a checkpoint after about 480,000.
enter_directory long
run_traced 2 long_exchange 3000
expect_equal "$(head -qc 8 ./*.bin)" dumpi++Kdumpi++K
dumpi check . >/dev/null
expect_equal "$(made MPI_Comm_size) $(made MPI_Start)" "1200000 6000"
dumpi unpack . -o ../plain/ >/dev/null
dumpi check ../plain >/dev/null
expect_between "$(($(cat ../plain/*.bin | wc -c) / $(cat ./*.bin | wc -c)))" 8 1000 "the ratio"

# A window of ten rounds near the end, as it is found by reading everything.
origin=$(query_trace . 'map(.start_ns) | min' --calls Init)
mapfile -t starts < <(query_calls . .start_ns --ranks 0 --calls Start)
window=(--ranks 0 --from "$((starts[2900] - origin))ns" --to "$((starts[2910] - origin - 1))ns")
for trace in . ../plain; do
    expect_equal "$(count_calls $trace --calls Start "${window[@]}")" 10
    expect_equal "$(dumpi matrix --format json "${window[@]}" $trace | jq -c '.edges | map([.from, .to, .messages, .bytes])')" \
        "[[0,1,10,120]]"
    expect_equal "$(dumpi stats --format json "${window[@]}" $trace | jq -c '.calls | [.MPI_Start.bytes_sent, .MPI_Recv.bytes_received]')" \
        "[120,120]"
    pending_at $trace "${starts[2900]}" >../pending
    expect_between "$(head -n 1 ../pending)" 400000 580000 "the first call after the checkpoint"
    expect_equal "$(tail -n 1 ../pending)" "MPI_Irecv 1 99 12"
done
# The receive that was posted in the window completes long after it.
expect_equal "$(dumpi stats --format json --ranks 0 --to "$((starts[0] - origin))ns" . | jq .calls.MPI_Irecv.bytes_received)" 12
# Nothing before the checkpoint is decoded.
flip_bit ./*-0000.bin 100000
dumpi stats "${window[@]}" . >/dev/null
dumpi dump "${window[@]}" . >/dev/null
expect_failure 1 "checksum" dumpi stats . # of a packet or of its head

for ring in disable 1; do
    enter_directory "killed-$ring"
    DUMPI_FLIGHT_RECORDER=$ring exits "$NONZERO" run_traced 2 long_exchange 200 kill &>/dev/null
    dumpi dump --format jsonl . >../before 2>/dev/null
    expect_equal "$(grep '"rank":0' ../before | tail -n 3 | jq -r .call | xargs)" "MPI_Send MPI_Wait MPI_Barrier"
    [[ $ring != disable ]] || expect_equal "$(grep -c '"rank":0' ../before)" 40610
    dumpi recover . >/dev/null
    dumpi dump --format jsonl . >../after
    cmp ../before ../after || fail "recovery changes the calls"
    expect_equal "$(dumpi info --format json . | jq -c '.traces[0] | [.packed, .state]')" '[true,"finished"]'
done

# Calls after MPI_Finalize reopen the file.
enter_directory linger
run_traced 2 long_exchange 10 linger
dumpi check . >/dev/null
expect_equal "$(made MPI_Finalized)" 40000

enter_directory fallback
capture run_preloaded "$TEST_BUILD_DIR/tests/lib/libwithout_zstd.so:$TEST_TRACER" 2 long_exchange 10
expect_equal "$status $(grep -c "cannot be loaded. The trace is written in the classic format" <<<"$errors")" "0 1"
expect_equal "$(dumpi info --format json . | jq -c '.traces | map(.packed)')" "[false,false]"
expect_equal "$(made MPI_Start)" 20
