#!/usr/bin/env bash
# The texts and tables in sst/ are what the real sst-dumpi prints.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

traces=("$CORPUS"/*/*.bin "$ACCEPTED"/*.bin)
expect_equal ${#traces[@]} $((CORPUS_FILES + 6)) "files"
for trace in "${traces[@]}"; do
    expect_same_files <("$TEST_PEER_DIR/bin/dumpi2ascii" -a "$trace") "${trace%.bin}.txt"
done

# shellcheck source=sst/tools.sh
source "$TEST_DIR/sst/tools.sh"
cp -r "$CORPUS"/{ring,coll} .
use_classic_tools "$TEST_PEER_DIR/bin"
for file in tools/*; do
    expect_same_files "$file" "$CORPUS/$file"
done
