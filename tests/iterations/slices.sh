#!/usr/bin/env bash
# dumpi stats --by time
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# expect_sums [OPTION...]
expect_sums() {
    # shellcheck disable=SC2016 # jq's variables
    expect_answer stats '. as $all | ["count", "time_ns", "thread_ns", "polling_ns", "bytes_sent"] |
        map(. as $key | select(($all.by_time | map(.[$key]) | add) != $all.total[$key]))' "[]" --by time "$@"
}

timed_run known "Send dest=1 count=25 @150-160; Barrier @1950-2250" "Recv source=0 count=25 @50-170; Barrier @2240-2250"
expect_answer stats '.by_time | [length, (map(.end_ns - .start_ns) | unique)]' "[23,[100000]]" --by time
expect_answer stats '.by_time | map(select(.time_ns > 0) | [(.start_ns | us), .count, (.time_ns | us)])' \
    "[[0,3,50],[100,1,80],[1900,1,50],[2000,0,100],[2100,0,100],[2200,3,60]]" --by time
expect_answer stats '.by_time | map(.bytes_sent > 0) | indices(true)' "[1]" --by time
expect_answer stats '.by_time[0] | [.start_ns, .end_ns, .time_ns]' "[2000000,2005000,5000]" --by time --from 2ms --to 2.1ms
for selection in "" "--ranks 1" "--calls barrier" "--from 155us --to 2100us"; do
    # shellcheck disable=SC2086 # options
    expect_sums $selection
done
expect_equal "$(dumpi stats --by time --format csv . 2>/dev/null | sed -n 1,2p)" \
    $'start_ns,end_ns,count,time_ns,thread_ns,polling_ns,bytes_sent,iterations\n0,100000,3,50000,200000,0,0,'
expect_match "$(dumpi stats --by time .)" $'\n *2.00 ms +2.10 ms +0 +100 us +50.0%\n'
expect_answer stats 'has("by_time")' false

# Steps of 1 ms begin at 1 us, so each slice of 2 ms has two.
program steps 1 'for (s = 0; s < 40; s++) { work(999); call("Allreduce", "main+1") }'
expect_answer stats '.by_time | [(.[:20] | map(.iterations) | unique), (map(.iterations) | add)]' "[[2],40]" --by time
