#!/usr/bin/env bash
# A file of the packed format's first version must stay readable. It has several packets, a clock with a step, two
# eras, counters, and every kind of entry. Never make it again; add a file for a new version.
# shellcheck source=../tools/helpers.sh
source "$(dirname "$0")/../tools/helpers.sh"

kept=$TEST_SOURCE_DIR/tests/pack/version1-0000.bin
dumpi unpack "$kept" -o plain >/dev/null
expect_equal "$(sha256sum <plain-0000.bin)" "cc36c12df420c18209d6aa943064a8bf27a2af6fe96192d6d55db99714fb07a2  -"
expect_equal "$(query_trace "$kept" '[length, (map(.end_ns - .start_ns) | add)]')" "[500,11534796]"
expect_equal "$(count_calls "$kept" --from 18h)" 100
dumpi check "$kept" >/dev/null
