# shellcheck shell=bash
# Real programs whose traces the benchmarks read. They source this in place of support/test.sh.

# shellcheck source=../support/test.sh
source "$(dirname "$0")/../support/test.sh"

JOB_TIMEOUT=300
# A rate is of calls that are read one by one.
export DUMPI_POLLS=all

# run_workload NAME TRACER_LIBRARY: fails if the program is not installed for this MPI.
run_workload() {
    local melt=/usr/share/lammps/examples/melt/in.melt xdlu=(/usr/lib/*/scalapack/openmpi-tests/xdlu)
    [[ $1 == exchange || $TEST_MPI_FAMILY == openmpi ]] || return 1
    case $1 in
    exchange) run_preloaded "$2" 1 call_loop exchange 1000000 ;;
    lammps) sed 's/0 10/0 4/g; s/^run.*/run 20000/' $melt >in.melt && run_preloaded "$2" 4 lmp -in in.melt -log none ;;
    hpcc) cp "$TEST_DIR/../workloads/hpccinf.txt" . && DUMPI_POLLS=all run_preloaded "$2" 4 hpcc ;;
    scalapack) cp "${xdlu[0]%/*}/LU.dat" . && run_preloaded "$2" 4 "${xdlu[0]}" ;;
    esac
}
