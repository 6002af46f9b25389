#!/usr/bin/env bash
# Every format: a failure leaves nothing behind, and odd traces convert.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

formats=(ctf heph ovni paraver perfetto chrome)
! have_feature otf2 || formats+=(otf2)

mkdir t
halo_run t/t 2 1 1 3000
for format in "${formats[@]}"; do
    expect_failure 1 "cannot write" bash -c "ulimit -f 100; dumpi convert --to $format t -o new/out"
    expect_equal "$(ls -A)" t "what a failed export to $format left"
done

flip_bit t/t-0001.bin 5000
for format in "${formats[@]}"; do
    expect_failure 1 "nothing was written" dumpi convert --to "$format" t -o "$format"
    expect_equal "$(ls -A)" t "what a refused export to $format left"
    expect_failure 1 "t-0001.bin" dumpi convert --salvage --to "$format" t -o "kept/$format"
    expect_match "$(ls kept)" "$format"
    rm -r kept
done

make_trace empty 2 "rank 0" "end finalize" "rank 1" "end finalize"
TRACE=. export_as chrome
expect_equal "$(jq '.traceEvents | length' chrome)" 7

# Threads, calls that are killed inside a callback, and nested calls whose caller was not recorded.
make_trace tangled 1 "rank 0" "Barrier comm=3 @depth=1" "Wtime" "Wtime @thread=70000" "Wtime @depth=1 @gap=3000" \
    "Finalize @unfinished @gap=-1000" "Barrier comm=3 @depth=1 @unfinished @gap=2000"
TRACE=. expect_exports 2 6 0 0
expect_equal "$(jq -c '[.traceEvents[] | select(.ph == "X" and .tid == 1) | [.ts, .dur]] | sort' chrome)" \
    "[[0,0.1],[1,0.1],[4,2],[5,0.1],[6,0]]"

# --from does not read what comes before it.
make_trace late 1 "rank 0" "Barrier comm=2 @repeat=60000" "end finalize"
flip_bit t-0000.bin 700000
TRACE=. export_as heph --from 59990us
expect_equal "$(list_export heph heph | grep -c MPI_Barrier)" 10
expect_contains "$(list_export heph heph | tail -n 1)" "dumpi_unrecorded label=52 calls=59990"
