#!/usr/bin/env bash
# Samples in files: how they are read, and that every way of copying a trace keeps them.
# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# listed FILE: "FUNCTION NEXT THREAD COUNT MICROSECONDS AT" for each sample, with microseconds since the start.
listed() {
    list_samples "$1" | jq --raw-output '[.function, (.next | if . == "" then "-" else . end), (if .worker then "worker" else .thread end),
        .count, .ns / 1000, (if .summed then "summed" else .at_ns / 1000 - 1e8 end)] | join(" ")'
}

script=("rank 0" "Init @in=main @ns=0" "sample relax @repeat=2" "sample fill @thread=1 @ns=500000" "sample mix @worker"
    "Barrier comm=2 @in=main/step @gap=5000000 @ns=0" "sample 0" "Wtime @thread=1 @in=start/helper @gap=3000 @ns=0"
    "Finalize @in=main @ns=0" "sample relax")
expected="relax step 0 1 1000 1001
relax step 0 1 1000 2001
fill helper 1 1 500 3001
mix - worker 1 1000 4001
(unknown) main 0 1 1000 5002.5
relax - 0 1 1000 5005"

trace_with_paths killed 1 "${script[@]}"
printf '%s\n' numprocs=1 fileprefix=t >t.meta
expect_equal "$(listed t-0000.bin)" "$expected" "an unfinished trace"
dumpi recover . &>/dev/null
expect_equal "$(listed t-0000.bin)" "$expected" "a recovered trace"
dumpi check . >/dev/null

dumpi2dumpi -i t-0000.bin -o copy-0000.bin
expect_equal "$(listed copy-0000.bin)" "$expected" "dumpi2dumpi's copy"
rm copy*

if have_feature zstd; then
    dumpi pack -o ../packed/ . &>/dev/null
    dumpi unpack -o ../unpacked/ ../packed &>/dev/null
    dumpi pack --time-resolution 1ms -o ../rounded/ . &>/dev/null
    cmp t-0000.bin ../unpacked/t-0000.bin
    rm ../killed.so
    expect_equal "$(listed ../packed/t-0000.bin)" "$expected" "a packed trace, whose program is gone"
    expect_equal "$(listed ../rounded/t-0000.bin | cut -d' ' -f6 | xargs)" "1000 2000 3000 4000 5000 5000" "rounded times"
fi

trace_with_paths profile 1 "rank 0" "property profile only" "sample relax @repeat=30 @summed @in=main/step @thread=2" \
    "sample mix @repeat=4 @summed @worker" "end finalize"
expect_equal "$(listed t-0000.bin)" $'relax step 2 30 30000 summed\nmix - worker 4 4000 summed' "a profile"

# Samples of one function share a label, even where its name is unknown.
make_trace unnamed 1 "rank 0" "module 4096 /absent/lib.so 00" "code 1 40 32" "code 1 44 32" "code 1 80" "code 0 900000" \
    "sample 1" "sample 2" "sample 3" "sample 4" Init "end finalize"
expect_equal "$(list_samples t-0000.bin | jq -r .function | paste -sd,)" "lib.so+0x20,lib.so+0x20,lib.so,(generated code)"

make_trace damaged 1 "rank 0" "code 0 900000" "sample 2" Init "end finalize"
expect_failure 1 "a sample has an unknown address" list_samples t-0000.bin
expect_contains "$(exits 1 dumpi check t-0000.bin 2>&1)" "a sample has an unknown address"
