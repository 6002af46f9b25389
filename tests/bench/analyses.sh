#!/usr/bin/env bash
# analyses.sh REPEATS: stats, matrix and waits on one thread, on the traces of real programs. Prints a line of JSON a run.
# shellcheck source=workloads.sh
source "$(dirname "$0")/workloads.sh"

repeats=$1

# measure NAME: of the trace in this directory.
measure() {
    local about repeat command
    about=$(dumpi info --format json . | jq --compact-output --arg trace "$1" '{$trace, ranks, calls: .calls_recorded}')
    echo "Analysing $about" >&2
    for ((repeat = 0; repeat < repeats; repeat++)); do
        for command in "stats --jobs 1" "matrix --jobs 1" "waits --jobs 1"; do
            # shellcheck disable=SC2086
            (ulimit -n 1024 && measure_process dumpi $command .) | tail -n 1 |
                jq --compact-output --arg command "${command%% *}" --argjson about "$about" '$about + {$command, cpu_us, peak_kib}'
        done
    done
    rm ./*.bin
}

for workload in LAMMPS HPCC ScaLAPACK; do
    enter_directory $workload
    if allowing "$ANY_STATUS" run_workload "${workload,,}" "$TEST_TRACER" >output 2>&1; then
        measure $workload
    else
        echo "Left out $workload: $(tail -n 1 output)" >&2
    fi
done
