# shellcheck shell=bash
# What the tests of sst-dumpi's API and tools share.

# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

# shellcheck disable=SC2034 # the tests read them
FORMATS=$TEST_SOURCE_DIR/../shared/formats
CORPUS=$FORMATS/dumpi/corpus
GENERATED=$TEST_BUILD_DIR/common/generated
# shellcheck disable=SC2034
OUR_HEADERS=(-I"$TEST_SOURCE_DIR/reader/include" -I"$TEST_SOURCE_DIR/common/include" -I"$GENERATED")

need_corpus() {
    [[ -d $CORPUS ]] || skip "there is no corpus at $CORPUS"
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
