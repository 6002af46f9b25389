#!/usr/bin/env bash
# Many ranks with few descriptors, the same output for any number of jobs, and memory that does not grow.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

halo_run t 4 4 3 10
(
    ulimit -n 24
    expect_answer stats '[.calls.MPI_Isend.count, .calls.MPI_Irecv.bytes_received]' "[2880,$((48 * 61 * 800))]" --jobs 4
    expect_answer matrix '[(.edges | length), .total.bytes]' "[288,$((48 * 61 * 800))]" --jobs 4
    expect_answer waits '[.by_rank | length] + .caveats' "[48]"
)

# Failures come in the order of the ranks too.
flip_bit t-0007.bin 2000
flip_bit t-0030.bin 2000
: >t-0020.bin
for command in "stats --by call,rank,comm,size" "matrix --traffic all"; do
    for jobs in 1 2 7; do
        # shellcheck disable=SC2086
        exits 1 dumpi $command --format json --jobs $jobs . >jobs-$jobs 2>&1
        expect_same_files jobs-$jobs jobs-1
    done
    expect_match "$(<jobs-1)" 't-0007.bin.*t-0020.bin.*t-0030.bin.*"missing-ranks".*"damaged"'
done

# The code that delays is found on two threads. Every rank is slowest as often, so none is accused.
enter_directory paths
halo_run t 3 2 2 1500 paths
for command in waits stats; do
    dumpi $command --format json --jobs 1 . >jobs-1
    expect_same_files <(dumpi $command --format json --jobs 3 .) jobs-1
    expect_lacks "$(<jobs-1)" "longer than"
done
expect_answer waits '[.causes[] | select(.call == "MPI_Allreduce") | .code | [.after, .before]] | unique' '[["0x100e","0x100f"]]'

need_no_sanitizer "peak memory"
enter_directory long
mkdir short long
halo_run short/t 2 1 1 6000 paths
halo_run long/t 2 1 1 30000 paths
for command in "stats --by comm,rank --jobs 1" "matrix --jobs 1" waits; do
    peaks=()
    for run in short long; do
        # shellcheck disable=SC2086
        peaks+=("$(measure_process dumpi $command $run | tail -n 1 | jq .peak_kib)")
    done
    expect_between "${peaks[1]}" 0 $((peaks[0] + 1024)) "KiB of $command"
done
