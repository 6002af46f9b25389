#!/usr/bin/env bash
# scarcity.sh [STEP]: the job outlives a full disk, a file size limit and a lack of memory. Memory runs out at
# every STEPth request in turn.
source "$(dirname "$0")/safety.sh"

# expect_start_kept CAUSE LEAST MOST: a finished trace of that many bytes, and totals of the other calls.
expect_start_kept() {
    expect_success
    expect_equal "$output" "done"
    # The program's one call after MPI_Finalize finds no room to open the trace again.
    expect_match "$(warnings "$errors")" "^[^"$'\n'"]*$1.* only totals of the rest\.("$'\n'".* lacks the calls after MPI's end\.)?$"
    expect_sound . 2>../remarks
    expect_between "$(stat --format %s ./*.bin)" "$2" "$3" "bytes kept"
    expect_match "$(verify_tally ./*.bin ../tally)" '^[0-9]{4,} some$'
    expect_equal "$(info_of . '.traces[0].properties.profile')" disk_full
    expect_equal "$(dumpi stats --format json . | jq .calls.MPI_Iprobe.count)" 20000 "calls in stats"
    expect_match "$(dumpi2ascii -F ./*.bin)" "MPI_Iprobe called 20000 times" "the footer"
}

enter_directory disk
SABOTAGE_DISK_BYTES=4000000 sabotaged safety_tally ../tally 1 100000
expect_start_kept "No space left on device" 1000000 4000000

enter_directory limit
traced_alone safety_mishap limit 2000000 100000
expect_success
expect_one_warning "File too large"
expect_sound .
expect_between "$(stat --format %s ./*.bin)" 700000 2000000 "bytes kept"

enter_directory packed_limit
DUMPI_FORMAT=packed traced_alone safety_mishap limit 1000000 6000000
expect_success
expect_contains "$errors" "File too large"
TEST_PEER='' expect_sound . # sst-dumpi does not read packed files
expect_between "$(info_of . .calls_recorded)" 10000 5999999 "calls kept"

enter_directory full_from_the_start
SABOTAGE_DISK_BYTES=1 sabotaged safety_tally ../tally 1 100
expect_equal "$status $output" "0 done"
expect_one_warning "No space left on device. The job goes on untraced."
expect_equal "$(suffixes)" ""

# The sweep ends with the first run that has all the memory it asks for.
for ((first = 1; ; first += ${1:-23})); do
    enter_directory "memory$first"
    SABOTAGE_MEMORY_AT=$first sabotaged safety_tally ../tally 2 300
    expect_equal "$status $output" "0 done" "the job, with no memory from request $first on, which said '$errors'"
    [[ $errors ]] || break
    if compgen -G '*.bin' >/dev/null; then
        dumpi recover . >/dev/null
        dumpi check . >/dev/null
    fi
done
expect_between $first 50 1000 "requests for memory"
expect_equal "$(verify_tally ./*.bin ../tally)" "600 all" "calls of the run that gave no warning"
