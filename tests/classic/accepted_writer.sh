#!/usr/bin/env bash
# What the writer writes today is, in all that sst-dumpi looks at, what its reader was seen to accept.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
# shellcheck source=samples.sh
source "$TEST_DIR/samples.sh"

write_samples
for name in {every_call,newer,killed}-0000.bin; do
    expect_as_accepted "$name" "$ACCEPTED/$name"
    expect_same_files <(dumpi2ascii -HS "$name") <(dumpi2ascii -HS "$ACCEPTED/$name")
    dumpi2dumpi -p -i "$name" -o copy.bin
    expect_as_accepted copy.bin "$ACCEPTED/$name"
done

# What it printed is what was meant.
expect_equal "$(calls_in "$ACCEPTED/every_call-0000.txt" | tr ' ' '\n' | sort -u | wc -l)" 291 "labels"
expect_same_files <(dumpi2ascii -a every_call-0000.bin) "$ACCEPTED/every_call-0000.txt"
expect_equal "$(calls_in "$ACCEPTED/newer-0000.txt")" "Init Function_enter Wait Send Send Gather Function_exit Finalize"
expect_equal "$(calls_in "$ACCEPTED/killed-0000.txt")" "Init Barrier"
for line in "int count=2147483647" "Perfcounters: [CYCLES=25, MISSES=7]" 'int fn=5 ("region")' "seconds in thread 3." \
    "MPI_Iprobe called 7 times and ignored 7 times" "Datatype 128 (user-defined-datatype) has size 16"; do
    expect_contains "$(<"$ACCEPTED/newer-0000.txt")" "$line"
done

# The comparison sees a change to any of the bytes that it stands for: in the magic, the first label, the first
# field, the index's magic, and the offset of the keyvals.
dumpi2ascii killed-0000.bin >text
visible_parts killed-0000.bin <text >whole
size=$(stat -c %s killed-0000.bin)
body=$(od -An -tu8 --endian=big -j $((size - 24)) -N8 killed-0000.bin)
for offset in 2 $((body + 9)) $((body + 40)) $((size - 60)) $((size - 1)); do
    cp killed-0000.bin changed.bin
    flip_bit changed.bin "$offset"
    visible_parts changed.bin <text >changed
    exits 1 cmp --silent changed whole
done
