#!/usr/bin/env bash
# sampling.sh CALLS REPEATS: the CPU time of one traced rank with and without sampling, as a line of JSON a run. That
# includes the kernel's interrupts and the tracer's thread.
source "$(dirname "$0")/tracers.sh"

calls=$1
tracers=(dumpi sampled)
rows=(computing calls)
if command -v lmp >/dev/null && [[ -e $LAMMPS_MELT && $TEST_MPI_FAMILY == openmpi ]]; then
    rows+=(lammps)
fi

# measure ROW TRACER REPEAT
measure() {
    local command
    case $1 in
    computing) command=(fixed_work 1000) ;;
    # As a profile, since the time to write such a trace varies by more than sampling costs.
    calls) command=(env DUMPI_MODE=profile call_loop allreduce $((4 * calls))) ;;
    lammps) sed 's/^run.*/run 750/' "$LAMMPS_MELT" >../in.melt && command=(lmp -in ../in.melt -log none) ;;
    esac
    choose_prefix "$2"
    run_untraced 1 bash -c 'TIMEFORMAT="%3U %3S" && { time "$@" &>../errors; } 2>../seconds' - "${prefix[@]}" "${command[@]}"
    dumpi info --format json . | jq --compact-output --slurpfile seconds ../seconds --arg row "$1" --arg tracer "$2" \
        --argjson repeat "$3" '{$row, $tracer, $repeat, ns: ($seconds | add * 1e9), samples, bytes}'
}

take_turns "$2" "${rows[@]}"
