#!/usr/bin/env bash
# cuts.sh [STEP]: the totals are those of a whole trace, whatever is under way when the trace reaches max_size. The
# limit falls on every STEPth call of rare_traffic in turn.
source "$(dirname "$0")/helpers.sh"

# More calls than fit, and more than the room that the traffic takes.
PADDING=30000 LONGEST=270

# cut_after CALLS: so many of the padding come before the traffic.
cut_after() {
    DUMPI_MAX_SIZE=512KiB DUMPI_MEMBUF_SIZE=4096 run_traced 2 rare_traffic "$1" $((PADDING - $1))
}

enter_directory whole
run_traced 2 rare_traffic $PADDING 0
enter_directory early
cut_after $PADDING
expect_same_answers . ../whole counts
fitting=$(info_of . '.traces[0].calls_recorded')
expect_between "$fitting" $LONGEST $((PADDING - 1)) "calls that fit"

for ((left = 10; left < LONGEST; left += ${1:-54})); do
    enter_directory "left$left"
    cut_after $((fitting - left))
    expect_same_answers . ../whole counts
    rm -r "$PWD"
done
