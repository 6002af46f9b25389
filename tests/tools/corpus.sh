#!/usr/bin/env bash
# The tools on sst-dumpi's traces.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

traces=("$CORPUS"/*/*.bin)
expect_between "${#traces[@]}" "$CORPUS_FILES" 1000 "files in the corpus"
for trace in "${traces[@]}"; do
    dumpi2ascii -a "$trace" >text
    expect_same_files text "${trace%.bin}.txt"
    dumpi dump --format jsonl "$trace" >lines
    expect_equal "$(jq -r .call lines)" "$(grep -aoP '\w+(?= entering at)' text)" "calls of $trace"
done

# Sections come in their own order, whatever that of the flags.
trace=$ACCEPTED/every_call-0000.bin
! with_peer shared || trace=$CORPUS/writer-api/perf-0000.bin
for flag in H S K F P A X; do
    dumpi2ascii "-$flag" -f "$trace"
done >text
expect_same_files text "${trace%.bin}.txt"
expect_equal "$(dumpi2ascii -XAPFKSHv "$trace")" "$(<text)"
expect_equal "$(dumpi2ascii "$trace")" "$(dumpi2ascii -S "$trace")"

for meta in "$CORPUS"/*/*.meta; do
    expect_match "$(dumpi check "$meta")" '^ok: .*no checksums'
    expect_equal "$(dumpi info --format json "$meta" | jq .ranks)" "$(grep -oP 'numprocs=\K\d+' "$meta")"
done
calls=$(cat "$CORPUS"/ring/*.txt | grep -c ' entering at ')
expect_match "$(dumpi info "$CORPUS/ring")" $'Tracer +sst-dumpi 13.0.0\nEnded +normally.*Calls +'"$calls  in all"
expect_match "$(dumpi info "$CORPUS/halt")" 'Ended +by MPI_Abort'
expect_contains "$(dumpi hang "$CORPUS/p2p")" "No hang: the job ended normally"
expect_failure 1 "no wall times" dumpi dump --from 0 "$CORPUS/conf-time-none"

# A cut file gives a prefix of its calls, before and after it is salvaged.
enter_directory cut
whole=("$CORPUS"/p2p/*-0000.bin)
head -c 1000 "${whole[0]}" >cut-0000.bin
capture dumpi2ascii cut-0000.bin
expect_equal "$status" 2
expect_contains "$errors" "cut short"
expect_between "$(grep -c ' returning at ' <<<"$output")" 10 30
expect_equal "$output" "$(dumpi2ascii "${whole[0]}" | sed -n "1,$(wc -l <<<"$output")p")"
expect_contains "$(dumpi recover cut-0000.bin)" "salvaged"
expect_equal "$(dumpi2ascii cut-0000.bin)" "$output"
