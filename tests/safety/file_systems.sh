#!/usr/bin/env bash
# File systems that refuse stores, report errors late, lack locks, or are slow to answer questions.
source "$(dirname "$0")/safety.sh"

for write in 60 61 62; do
    enter_directory "refused$write"
    SABOTAGE_READ_ONLY_AT=$write sabotaged safety_tally ../tally 2 100000
    expect_equal "$status $output" "0 done" "the job, which said '$errors'"
    expect_one_warning "its .live file takes no more stores"
    expect_sound .
    expect_match "$(verify_tally ./*.bin ../tally)" '^[0-9]{4,} some$'
    expect_contains "$(info_of . '.traces[0].properties.dropped')" "recording stopped after"
done

for call in SYNC CLOSE; do
    enter_directory $call
    sabotaged env SABOTAGE_$call=1 safety_mishap nothing
    expect_success
    expect_one_warning "Disk quota exceeded. Any part of it may be lost"
    dumpi recover . >/dev/null
    expect_contains "$(info_of . '.traces[0].properties.dropped')" "failed to write some of the file: Disk quota exceeded"
done

enter_directory unmapped
SABOTAGE_NO_SHARED_MAPS=1 sabotaged safety_tally ../tally 2 30000
expect_one_warning "cannot be mapped"
expect_sound .
expect_equal "$(verify_tally ./*.bin ../tally) $(info_of . '.traces[0].properties.dropped')" "60000 all null"

# Prints how many more threads the job has than the first, and how many of them would take a SIGUSR1 that is sent to the
# process. The first blocks all signals for a moment, as it starts the shell.
count_open_threads() {
    local mask count=0
    # shellcheck disable=SC2016 # for the job's shell
    sabotaged safety_mishap run 'cd /proc/$PPID/task && for task in *; do
        [ $task = $PPID ] || sed -n "s/^SigBlk:.//p" $task/status; done' default 0
    for mask in $output; do
        count=$((count + !(16#$mask >> ($(kill -l USR1) - 1) & 1)))
    done
    echo "$(wc -w <<<"$output") $count"
}

enter_directory copying_thread
read -r threads open < <(count_open_threads)
expect_equal "$(SABOTAGE_NO_SHARED_MAPS=1 count_open_threads)" "$((threads + 1)) $open" "threads, and those open to signals"

enter_directory inquiries
SABOTAGE_COUNT=1 sabotaged safety_tally ../tally 1 100
few=${output#done?}
expect_between "$few" 1 40 "locks and fstat calls"
SABOTAGE_COUNT=1 sabotaged safety_tally ../tally 1 500000
expect_equal "${output#done?}" "$few" "locks and fstat calls with many flushes"

enter_directory slow
DUMPI_WALLTIME=exact SABOTAGE_WRITE_SECONDS=100 \
    alone "$TEST_BUILD_DIR/tests/lib/libmpi_fake_clock.so:$SABOTAGE:$TEST_TRACER" safety_ending exit
expect_equal "$(query_trace . '[.[0].end_ns - .[0].start_ns > 100e9, .[1].start_ns - .[0].end_ns < 100e9]')" "[true,true]" \
    "the tracer's start-up is inside MPI_Init, and none of it after"

state() {
    "$@" dumpi info --format json . 2>/dev/null | jq --raw-output '.traces[0].state'
}

enter_directory no_locks
mkfifo ../gate
SABOTAGE_NO_LOCKS=1 sabotaged safety_mishap run "touch ../ready; cat ../gate" default 5 &
eventually test -e ../ready
before=$(cksum ./*)
expect_equal "$(state)" running
expect_failure 1 running dumpi recover .
expect_failure 1 running dumpi recover --force .

# A reader that cannot see the job's processes is as one on another host.
elsewhere=(unshare --pid --fork --mount-proc)
if "${elsewhere[@]}" true 2>/dev/null; then
    expect_equal "$(state "${elsewhere[@]}")" unknown
    expect_failure 1 "--force" "${elsewhere[@]}" dumpi recover .
    expect_contains "$("${elsewhere[@]}" dumpi info . 2>&1)" "unknown: killed or still running"
fi
expect_equal "$(cksum ./*)" "$before" "the files of the running job"
: >../gate
wait
expect_equal "$(suffixes) $(count_calls . --calls Wtime)" "bin meta 100015"

enter_directory no_locks_killed
SABOTAGE_NO_LOCKS=1 sabotaged safety_ending kill
expect_equal "$(state)" unfinished
"${elsewhere[@]}" true 2>/dev/null || skip "unshare may not make a process namespace here"
expect_failure 1 "--force" "${elsewhere[@]}" dumpi recover .
"${elsewhere[@]}" dumpi recover --force . >/dev/null
expect_equal "$(suffixes) $(count_calls .)" "bin meta$NAMES 6"
