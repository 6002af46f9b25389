#!/usr/bin/env bash
# A job that did not finish: `waits` and the report lead with what `dumpi hang` knows.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

# leads: the verdict and first finding of `waits`, if the report has the same finding.
leads() {
    local lead
    lead=$(ask waits '.findings[0]' 2>/dev/null)
    dumpi report . -o page.html >/dev/null 2>&1
    expect_contains "$(<page.html)" "${lead%%:*}"
    echo "$(ask waits .verdict 2>/dev/null): $lead"
}

timed_run deadlock "Barrier @10-11; Recv count=1 source=1 @unfinished @20-20!" "Barrier @10-11; Recv count=1 source=0 @unfinished @20-20!"
expect_match "$(leads)" "^deadlock: [Dd]eadlock: a cycle of 2 ranks"
expect_lacks "$(dumpi waits . 2>&1)" "no rank holds up"
expect_lacks "$(grep '^<script id="data"' page.html)" "Init to Finalize"

make_trace aborted 2 "rank 0" Init "Abort comm=2 errorcode=3" "end abort" "rank 1" Init "Barrier comm=2 @unfinished"
expect_match "$(leads)" "^held_up: rank 0 aborted the job with MPI_Abort"

timed_run finished "Barrier @1000-1001" "Barrier @1000-1001"
expect_match "$(leads)" "^null: no recorded call waits"
expect_contains "$(grep '^<script id="data"' page.html)" "Init to Finalize"

# killed NAME MILLISECONDS: rank 0 waits 10 ms in each of 20 barriers, and so long in one more when the job dies.
killed() {
    local died="property clock.died $((100420001000 + $2 * 1000000))%201000"
    make_trace "$1" 2 "rank 0" Init "Barrier comm=2 @gap=20000000 @ns=10001000 @repeat=20" \
        "Barrier comm=2 @gap=20000000 @unfinished" "$died" \
        "rank 1" Init "Wtime @gap=10000000" "Barrier comm=2 @gap=20000000 @repeat=20" "$died"
}
killed time_limit 5
expect_match "$(dumpi hang . 2>/dev/null)" "^No hang: the job was making progress until it was killed"
expect_match "$(leads)" "^none: "
killed stuck 60000
expect_match "$(dumpi hang . 2>/dev/null)" "^Held up: rank 1 holds up rank 0"$'\n'"  rank 0, for 60.0 s"
expect_match "$(leads)" "^held_up: "
