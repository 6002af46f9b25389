#!/usr/bin/env bash
# kills.sh [RUNS [SEED]]: SIGKILL at random moments, and halfway through random writes, loses no call that had
# returned and tears no record.
source "$(dirname "$0")/safety.sh"

RANDOM=${2:-1}
killed=0 calls=0
for ((run = 0; run < ${1:-12}; run++)); do
    enter_directory "$run"
    threads=$((run / 2 % 2 ? 2 + RANDOM % 3 : 1))
    # With the smallest buffer, most of the time goes on flushing.
    export DUMPI_MEMBUF_SIZE=$((run % 3 ? 4096 : 262144))
    formats=(classic packed)
    export DUMPI_FORMAT=${formats[run / 4 % 2]}
    if ((run % 2)); then
        # A short job, so that some kills fall into finishing the trace and opening it again.
        writes=$((threads * (run % 3 ? 200 : 8) + 45))
        SABOTAGE_KILL_AT_WRITE=$((30 + RANDOM % writes)) sabotaged safety_tally ../tally $threads 2000
    else
        traced_alone safety_tally ../tally $threads 100000000 $((RANDOM % 30000))
    fi
    expect_match "$status" '^(137|0)$' "status of run $run, which said '$errors'"
    killed=$((killed + (status == 137)))
    as_it_lies=$(verify_tally ./*.bin ../tally)
    expect_match "$as_it_lies" ' all$' "calls of run $run"
    dumpi recover . >/dev/null
    expect_equal "$(verify_tally ./*.bin ../tally)" "$as_it_lies" "calls recovered from run $run"
    expect_equal "$(suffixes)" "bin meta$NAMES"
    dumpi check . >/dev/null
    calls=$((calls + ${as_it_lies% *}))
    rm -r "$PWD"
done
expect_between $killed $((run * 2 / 3)) $run "runs that were killed"
echo "$killed of $run runs were killed; their traces hold all $calls calls"
