#!/usr/bin/env bash
# Ranks on hosts whose clocks are far apart, and drift, are put on one time line.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_hosts
mapfile -t ahead < <(on_host ahead 5000)
mapfile -t further < <(on_host further 9000)

# The third rank's clocks gain 50 ms every second, and the calendars of the last two are hours off.
rank=("${TRACED[@]}" mpi_ring)
faked=("LD_PRELOAD=$(preload_list "$(test_library mpi_fake_clock):$TEST_TRACER")" mpi_ring)
mapfile -t fast < <(on_host fast 0)

for sync in auto enable; do
    enter_directory $sync
    before=$(date +%s)
    DUMPI_SYNC=$sync launch -n 1 "${rank[@]}" : -n 1 "${ahead[@]}" "${rank[@]}" : \
        -n 1 "${fast[@]}" env FAKE_CLOCK_PPM=50000 FAKE_CALENDAR=7200 "${faked[@]}" : \
        -n 1 "${further[@]}" env FAKE_CALENDAR=-90000 "${faked[@]}"
    expect_sound .
    expect_equal "$(query_info . '.traces[1:] | map(.host)')" '["ahead","fast","further"]'

    # shellcheck disable=SC2016 # jq variables
    expect_equal "$(query_info . '[[0, 0], [1, -5000e9], [3, -9000e9]] as $truths | [$truths[] as [$rank, $offset]
        | .traces[$rank].clock[] | select((.offset_ns - $offset | fabs) <= .error_ns and .error_ns < 1e9)] | length')" \
        6 "offsets that are right within their errors"

    slack=0
    if [[ $sync == enable ]]; then
        expect_between "$(query_info . '.traces[2].clock | (.[0].offset_ns - .[1].offset_ns) / 1e6 | round')" 5 5000 \
            "drift in ms"
        # The stated errors do not allow for so much drift during a measurement. Uncorrected, it is 15 ms or more.
        slack=$(query_info . '[.traces[].clock[].error_ns] | 2 * max + 4e6')
    fi
    expect_equal "$(query_trace . "group_by(.args.tag) | map(sort_by(.call)
        | select(.[0].end_ns + $slack >= .[1].start_ns and .[0].end_ns < .[1].start_ns + 60e9)) | length" \
        --calls Send,Recv)" 40 "messages received after they were sent"

    for time in $(query_calls . .start_time --calls Finalize --calendar); do
        expect_between "$(date -d "$time" +%s)" "$before" "$(($(date +%s) + 1))" "calendar time"
    done
done
