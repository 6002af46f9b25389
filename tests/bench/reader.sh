#!/usr/bin/env bash
# reader.sh REPEATS [SST_PREFIX]: traces real programs, reads rank 0's file with each reader, and prints a line of
# JSON a run.
# shellcheck source=workloads.sh
source "$(dirname "$0")/workloads.sh"

repeats=$1 sst_prefix=${2:-}
# The fast readers go over a file until they have read about this many calls.
ENOUGH_CALLS=10000000

tracers=(dumpi) readers=(bytes iterator callbacks ascii)
if [[ $sst_prefix ]]; then
    tracers+=(sst) readers+=(sst_callbacks sst_ascii)
fi

# measure TRACE READER REPEAT
measure() {
    local file=("$TEST_SCRATCH/$1"/*-0000.bin) calls passes=1 files=() command
    calls=$(read_calls "${file[0]}" | jq .calls)
    [[ $2 == *ascii || $2 == sst_* ]] || passes=$((ENOUGH_CALLS / calls + 1))
    while ((${#files[@]} < passes)); do
        files+=("${file[0]}")
    done
    # shellcheck disable=SC2016 # the inner shell expands them
    case $2 in
    bytes) command=(sh -c 'exec cat "$0" "$@" >/dev/null') ;;
    iterator) command=(read_calls) ;;
    callbacks) command=(read_callbacks) ;;
    sst_callbacks) command=(env "LD_LIBRARY_PATH=$sst_prefix/lib" read_callbacks) ;;
    ascii) command=(sh -c 'exec dumpi2ascii "$0" >/dev/null') ;;
    sst_ascii) command=(sh -c 'exec "$0" "$1" >/dev/null' "$sst_prefix/bin/dumpi2ascii") ;;
    esac
    measure_process "${command[@]}" "${files[@]}" |
        jq --compact-output --slurp --arg trace "$1" --arg reader "$2" --argjson repeat "$3" \
            --argjson calls $((calls * passes)) 'add |
            if (.calls // $calls) != $calls then error("\($reader) read \(.calls) calls, not \($calls)") else . end |
            {$trace, $reader, $repeat, $calls, cpu_us}'
}

traces=()
for tracer in "${tracers[@]}"; do
    library=$TEST_TRACER
    [[ $tracer == dumpi ]] || library=$sst_prefix/lib/libdumpi.so
    for workload in lammps hpcc scalapack exchange; do
        enter_directory "$workload-$tracer"
        if allowing "$ANY_STATUS" run_workload $workload "$library" >output 2>&1; then
            traces+=("$workload-$tracer")
        else
            echo "Left out $workload under $tracer: $(tail -n 1 output)" >&2
        fi
    done
done

for ((repeat = 0; repeat < repeats; repeat++)); do
    echo "Reading, round $((repeat + 1)) of $repeats" >&2
    for trace in "${traces[@]}"; do
        for ((i = 0; i < ${#readers[@]}; i++)); do
            measure "$trace" "${readers[(i + repeat) % ${#readers[@]}]}" "$repeat"
        done
    done
done
