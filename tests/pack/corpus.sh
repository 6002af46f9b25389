#!/usr/bin/env bash
# Every file of sst-dumpi's corpus comes back byte for byte, and reads the same while it is packed.
# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

traces=("$CORPUS"/*/*.bin)
expect_between "${#traces[@]}" "$CORPUS_FILES" 1000 "files in the corpus"
for trace in "${traces[@]}"; do
    rm -rf packed plain
    dumpi pack "$trace" -o packed/t >/dev/null
    dumpi unpack packed/*.bin -o plain/t >/dev/null
    cmp plain/*.bin "$trace" || fail "$trace is not restored"
    expect_equal "$(head -c 8 packed/*.bin)" dumpi++K
    dumpi2ascii -a packed/*.bin >text
    expect_same_files text "${trace%.bin}.txt"
done
