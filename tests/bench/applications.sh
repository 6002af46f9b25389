#!/usr/bin/env bash
# applications.sh REPEATS [PEER=PREFIX...]: whole runs of HPCC and LAMMPS on two ranks.
source "$(dirname "$0")/tracers.sh"

choose_tracers no_paths "${@:2}"

# Debian builds both for Open MPI. Unwinding at each of HPCC's polls would take minutes.
applies() {
    [[ $TEST_MPI_FAMILY == openmpi ]] && command -v "$1" >/dev/null && [[ $1 != lmp || -e $LAMMPS_MELT ]] &&
        ! unwinds "$2"
}

measure() {
    local command=("$1") start
    if [[ $1 == hpcc ]]; then
        sed 's/^400$/2000/; 11s/^2$/1/' "$TEST_SOURCE_DIR/tests/workloads/hpccinf.txt" >hpccinf.txt
    else
        # So few atoms that the ranks mostly communicate.
        sed '/^region/s/10/3/g; s/^run.*/run 50000/; s/^thermo.*/thermo 0/' "$LAMMPS_MELT" >in.small
        command+=(-in in.small -log none)
    fi
    choose_prefix "$2"
    start=$(date +%s%N)
    if allowing "$ANY_STATUS" run_untraced 2 "${prefix[@]}" "${command[@]}" >../output 2>../errors; then
        echo "{\"row\":\"$1\",\"tracer\":\"$2\",\"ns\":$(($(date +%s%N) - start)),\"kib\":$(du -sk . | cut -f 1)}"
    else
        report_failure "$@"
    fi
}

take_turns "$1" hpcc lmp
