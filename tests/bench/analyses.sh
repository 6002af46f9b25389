#!/usr/bin/env bash
# analyses.sh REPEATS [CALLS]: stats, matrix and waits on real programs and on generated halo exchanges, of which
# the longest has about CALLS calls. Prints a line of JSON a run.
# shellcheck source=workloads.sh
source "$(dirname "$0")/workloads.sh"

repeats=$1 most_calls=${2:-100000000}
CALLS_PER_STEP=14

# measure NAME: of the trace in this directory.
measure() {
    local about repeat command
    about=$(dumpi info --format json . | jq --compact-output --arg trace "$1" '{$trace, ranks, calls: .calls_recorded}')
    echo "Analysing $about" >&2
    for ((repeat = 0; repeat < repeats; repeat++)); do
        for command in "stats --jobs 1" "matrix --jobs 1" waits; do
            # shellcheck disable=SC2086
            (ulimit -n 1024 && measure_process dumpi $command .) | tail -n 1 |
                jq --compact-output --arg command "${command%% *}" --argjson about "$about" '$about + {$command, cpu_us, peak_kib}'
        done
    done
    rm ./*.bin
}

for workload in LAMMPS HPCC ScaLAPACK; do
    enter_directory $workload
    if run_workload "${workload,,}" "$TEST_TRACER" >output 2>&1; then
        measure $workload
    else
        echo "Left out $workload: $(tail -n 1 output)" >&2
    fi
done

for shape in "4 2 2 10" "4 2 2 1" "8 8 8 80" "16 16 16 10"; do
    read -r x y z divisor <<<"$shape"
    enter_directory "halo-$divisor-$x"
    halo_run t "$x" "$y" "$z" $((most_calls / divisor / (x * y * z) / CALLS_PER_STEP))
    measure Halo
done
