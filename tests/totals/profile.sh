#!/usr/bin/env bash
# A profile has the counts and bytes of a trace, for programs that together have every kind of traffic.
source "$(dirname "$0")/helpers.sh"

# expect_as_traced NAME FILTER RANKS COMMAND...: the two jobs run at once, since they mostly wait to start.
expect_as_traced() {
    local mode
    for mode in trace profile; do
        enter_directory "$1-$mode"
        mkdir .tmp
        TMPDIR=$PWD/.tmp DUMPI_MODE=$mode run_traced "${@:3}" >output &
    done
    wait
    expect_same_answers "${TRACE:-.}" "../$1-trace/${TRACE:-.}" "$2"
    dumpi check "${TRACE:-.}" &>check.txt
    expect_failure 1 profile dumpi waits "${TRACE:-.}"
}

expect_as_traced rare counts "$(affordable_ranks 3)" rare_traffic
expect_equal "$(stats_of . | jq --compact-output '.calls | [.MPI_Rsend.bytes_sent, .MPI_File_read_at.bytes_read]')" \
    "[$((12 * $(affordable_ranks 3))),$((8 * $(affordable_ranks 3)))]" "bytes of a ready send, and at the end of a file"
expect_as_traced requests counts_but_polls 2 mpi_requests
expect_as_traced statuses counts_but_polls 2 mpi_statuses
expect_as_traced collectives counts 3 mpi_collectives
expect_as_traced threads 'counts | .by_thread |= (map(del(.thread)) | sort)' 1 mpi_threads
expect_as_traced paused counts_but_polls 2 mpi_paused_setup
DUMPI_STATUSES=disable DUMPI_CALLSITES=disable expect_as_traced no_statuses counts 2 rare_traffic
DUMPI_MPI_WAITALL=disable DUMPI_MPI_COMM_SPLIT=disable DUMPI_MPI_TYPE_CONTIGUOUS=disable DUMPI_MPI_SEND_INIT=disable \
    DUMPI_MPI_BCAST=disable expect_as_traced filtered counts 2 rare_traffic
DUMPI_MPI_DEFAULT=success TRACE=chosen expect_as_traced control counts 1 mpi_control

# With its own clock the times are the same too.
DUMPI_MEMBUF_SIZE=67108864 expect_as_traced timed figures 2 "${SCRIPTED[@]}" 5 12
expect_as_in_ledger unlike_counts unlike_times

if have_feature papi && have_command mpi_counters; then
    DUMPI_PAPI=sde:::TEST::steps,sde:::TEST::own expect_as_traced counters counts 2 mpi_counters
    # Two threads of each of two ranks take 7 steps in that call, and 5 billion before it.
    expect_equal "$(stats_of . | jq --compact-output '.calls.MPI_Reduce_local.counters["sde:::TEST::own"]')" \
        '{"inside":28,"outside":20000000000}'
fi

have_command fortran_loop || exit 0
cd "$TEST_SCRATCH/start"
"$TEST_MPIFORT" "-Wl,-rpath,${TEST_MPIFORT%/*}/../lib" ${TEST_SANITIZE:+"-fsanitize=$TEST_SANITIZE"} -w \
    -fallow-argument-mismatch -Dmpi_module "$TEST_DIR/../mpi/twin.F90" -o twin
expect_as_traced fortran counts 2 "$PWD/twin"
