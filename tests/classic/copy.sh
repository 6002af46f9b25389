#!/usr/bin/env bash
# Each way of reading, and the writers, keep every value of every call.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

make_trace faults 1 "rank 0" "Barrier comm=2 @repeat=20000" "end finalize"
capture classic_copy callbacks t-0000.bin copy.bin
expect_equal "$(grep -c '^DUMPI trace [ 0-9]\{3\} percent complete: copy$' <<<"$output")" 99
expect_failure 1 "cannot write the trace: No space left" classic_copy callbacks t-0000.bin /dev/full
expect_failure 2 "libundumpi: missing.bin: No such file" classic_copy callbacks missing.bin copy.bin
head -c 5000 t-0000.bin >cut.bin
expect_failure 2 "cut.bin: the file has lost its end" classic_copy callbacks cut.bin copy.bin
flip_bit t-0000.bin 500000
expect_failure 1 "checksum of its records is wrong" classic_copy callbacks t-0000.bin copy.bin
expect_between "$(brief_calls copy.bin | wc -l)" 1000 16000 "calls before the damage"

make_trace killed 1 "rank 0" "Barrier comm=2" "Barrier comm=3 @unfinished"
expect_failure 0 "its process was killed" classic_copy single t-0000.bin copy.bin
expect_equal "$(brief_calls copy.bin)" "Barrier comm=2"

first_files
for trace in "${traces[@]}"; do
    for way in callbacks single readers; do
        [[ $way != readers || $trace != */legacy/* ]] || continue
        ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=$([[ $way == readers ]] && echo 0 || echo 1) \
            classic_copy $way "$trace" copy.bin >/dev/null
        dumpi2ascii -a copy.bin | tail -n +2 >text
        expect_same_files text <(tail -n +2 "${trace%.bin}.txt")
    done
done
