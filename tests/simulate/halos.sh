#!/usr/bin/env bash
# Real halo exchanges on four ranks, in the eight ways that CODES gets wrong, have the right bytes once flattened.
# In the run with CODES, which may be installed or only built, that replays them too.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"
need_open_mpi
if with_peer codes; then
    codes=$(find "$TEST_PEER_DIR" -name model-net-mpi-replay -type f -print -quit)
    [[ $codes ]] || fail "there is no model-net-mpi-replay under $TEST_PEER_DIR"
fi

# expect_codes BYTES: CODES exits 0 even when it stalls, but its run time is 0 then.
expect_codes() {
    local log
    log=$(LD_LIBRARY_PATH=$TEST_LIB_DIR with_job_limits "$codes" --sync=1 --workload_type=dumpi --num_net_traces=4 \
        --workload_file=f/f- -- "$TEST_DIR/codes.conf" 2>&1)
    expect_contains "$log" "Total bytes sent $1 recvd $1"
    expect_match "$log" "max runtime [1-9]"
    echo "$variant: $(grep -o 'Total bytes.*' <<<"$log")"
}

halo=$((4 * 10 * 2 * 8192))
for variant in dup vector int64 proc_null split persistent iallreduce null_request; do
    enter_directory $variant
    mkdir t
    (cd t && run_traced 4 halos $variant)
    case $variant in
    proc_null) total="60 $((halo * 3 / 4))" ;;
    iallreduce) total="160 $((halo + 10 * 4 * 2 * 8))" ;;
    *) total="80 $halo" ;;
    esac
    judge
    expect_equal "$(found total)/$errors" "$total 0/" "$variant"
    [[ $variant != split ]] || expect_equal "$(found edge)" "0 2 20 163840, 1 3 20 163840, 2 0 20 163840, 3 1 20 163840"
    ! with_peer codes || expect_codes "${total#* }"
done

# The flight recorder cuts the ranks at the same step, mostly with requests pending. Only that step may lose messages.
enter_directory flight
mkdir t
(cd t && DUMPI_FLIGHT_RECORDER=1 run_traced 4 halos dup 6000)
judge
sends=$(count_calls t --calls Isend)
expect_between "$sends" 8000 40000 "sends that the recorder kept"
expect_between "$(found total 1)" $((sends - 16)) "$sends" "messages"
