# shellcheck shell=bash
# What the tests of sst-dumpi's API and tools share.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

GENERATED=$TEST_BUILD_DIR/common/generated
# shellcheck disable=SC2034
OUR_HEADERS=(-I"$TEST_SOURCE_DIR/reader/include" -I"$TEST_SOURCE_DIR/common/include" -I"$GENERATED")

# first_files: sets `traces` to rank 0's file of each run, and to the files that have all labels or odd layouts.
first_files() {
    traces=("$CORPUS"/*/*-0000.bin)
    if with_peer shared; then
        traces+=("$CORPUS"/legacy/*.bin)
    else
        traces+=("$ACCEPTED/every_call-0000.bin")
    fi
}

# brief_calls FILE: a line for each call, with its arguments and without its times.
brief_calls() {
    dumpi2ascii "$1" | awk '
        / entering at / { line = substr($1, 5); next }
        / returning at / { print line; next }
        /^Perfcounters/ { next }
        { sub(/^[^ ]+ /, ""); sub(/ \(.*\)$/, ""); sub(/\[[0-9]+\]=/, "="); gsub(/, /, ",")
          gsub(/bytes=|,cancelled=0|source=[0-9-]+,tag=[0-9-]+,error=0/, "", $0); gsub(/,}/, "}")
          if ($0 !~ /<IGNORED>/) line = line " " $0 }'
}
