#!/usr/bin/env bash
# Results, messages, files and status are the same for any number of threads.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

make_runs
for pair in {whole,damaged,classic}-{stats,check,flatten} damaged-{matrix,window,recover,pack,unpack} \
    killed-{stats,matrix,check,recover,pack} packed-{window,flatten,unpack}; do
    read -ra arguments <<<"${COMMANDS[${pair#*-}]}"
    for jobs in 1 7; do
        try "$pair-$jobs" "${pair%-*}" dumpi "${arguments[@]}" --jobs $jobs
    done
    expect_same_outcome "$pair-"{7,1}
done

# What was compared is the real thing. A step has 6 messages and an allreduce of 3 rounds; one more message lasts.
cd "$TEST_SCRATCH"
expect_contains "$(<whole-check-7/stdout)" "matched: 8,648 messages, 181 collectives"
expect_contains "$(<packed-flatten-7/stdout)" "out/flat.meta: 8 ranks, 12,968 messages"
expect_contains "$(<classic-check-7/stdout)" "matched: 4 messages, 61 collectives"
expect_contains "$(<killed-recover-7/stdout)" "ranks 0-31: recovered, with every call"
expect_contains "$(<damaged-check-7/stderr)" "damage in 2 of 7 files"
expect_same_files packed-unpack-7/out/t-0005.bin runs/whole/t/t-0005.bin

# Fewer threads work where there are too few descriptors for all.
(ulimit -n 40 && try few killed dumpi recover --jobs 64 t)
expect_same_outcome few killed-recover-1

# A failure to write is told once, by the file's final name, and leaves nothing.
cd runs/classic
expect_equal "$(ulimit -f 1 && exits 1 dumpi flatten --jobs 7 t -o out/ 2>&1 | sed 's/: cannot.*: /: /')" \
    "dumpi: out/flat-0000.bin: File too large"
cd ../whole
expect_match "$(ulimit -f 1 && exits 1 dumpi flatten --jobs 7 t -o out/ 2>&1)" \
    "^dumpi: cannot keep a temporary file in out/[^ ]*: File too large$"
expect_equal "$(find .. -name out)" ""
