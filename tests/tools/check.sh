#!/usr/bin/env bash
# dumpi check and dumpi recover, and how every tool treats unfinished, damaged and missing files.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

calls=("Barrier comm=2 @repeat=100" "Recv count=1 datatype=9 source=0 tag=0 comm=2 @unfinished")

make_trace killed 3 "rank 0" "${calls[@]}" "rank 1" "${calls[@]}" "rank 2" "${calls[0]}" "end finalize"
before=$(cksum ./*)
for name in info dump check hang; do
    capture dumpi "$name" .
    expect_contains "$errors" "the trace of ranks 0-1 is unfinished" "stderr of $name"
done
expect_failure 0 "t-0000.bin is unfinished" dumpi2ascii -a t-0000.bin
expect_equal "$(cksum ./*)" "$before" "the files after reading"
unfinished=$(dumpi dump . 2>/dev/null)

capture dumpi recover .
expect_output 0 "ranks 0-1: recovered, with every call" "rank 2: already finished" "wrote t.meta"
expect_equal "$(files_here)" "t-0000.bin t-0001.bin t-0002.bin t.meta"
expect_equal "$(dumpi dump t.meta)" "$unfinished"
capture dumpi recover t.meta
expect_output 0 "ranks 0-2: already finished"
capture dumpi check .
expect_output 0 "ok: 3 ranks, 302 calls, no damage"

# Damage anywhere is found, and no tool passes it off as sound.
cp t-0001.bin ../sound
size=$(stat -c %s ../sound)
for offset in 3 30 1000 $((size - 1500)) $((size - 100)) $((size - 1)); do
    flip_bit t-0001.bin "$offset"
    expect_failure 1 t-0001.bin dumpi check .
    expect_failure 1 t-0001.bin dumpi check t-0001.bin
    cp ../sound t-0001.bin
done
flip_bit t-0001.bin 1000
capture dumpi check .
expect_match "$output" 't-0001.bin: offset ([0-9]+): .*checksum'
expect_between "${BASH_REMATCH[1]}" 8 1000 "the offset"
expect_contains "$errors" "damage in 1 of 3 files"
expect_contains "$(dumpi check --ranks 0,2 .)" "ok: 2 ranks"
expect_failure 1 checksum dumpi dump .
expect_failure 1 checksum dumpi hang .
expect_failure 2 checksum dumpi2ascii t-0001.bin

head -c 2000 ../sound >t-0001.bin
expect_failure 1 "t-0001.bin: offset 2000" dumpi check .
expect_failure 1 "the trace of rank 1 is cut short" dumpi info .
capture dumpi dump --ranks 1 .
expect_equal "$status" 1
expect_between "$(wc -l <<<"$output")" 55 64 "whole records in 2000 bytes"
expect_contains "$(dumpi recover .)" "rank 1: cut short; salvaged"
expect_equal "$(dumpi dump --ranks 1 .)" "$output"

cp t-0000.bin t-0001.bin
expect_failure 1 "t-0001.bin" dumpi check .

rm t-0001.bin t-0002.bin
for name in info dump check recover hang; do
    expect_failure 1 "ranks 1-2 of 3 are missing" dumpi "$name" t.meta
done
expect_equal "$(count_calls . --ranks 0)" 101
