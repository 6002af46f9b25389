# shellcheck shell=bash
# Runs jobs under the build's own MPI. Each is stopped after JOB_TIMEOUT seconds, with status 124.
# Variables set for a call reach the ranks:  DUMPI_STATUSES=disable run_traced 2 program

# shellcheck source=tools/scripts/lib/local-mpi.sh
source "$TEST_SOURCE_DIR/tools/scripts/lib/local-mpi.sh"
configure_local_mpi
# Open MPI's other component, treematch, now and then hangs in MPI_Dist_graph_create.
export OMPI_MCA_topo=basic

JOB_TIMEOUT=60

# affordable_ranks WANTED: prints WANTED, or at most 2 under MPICH, whose waiting ranks spin.
affordable_ranks() {
    if [[ $TEST_MPI_FAMILY != openmpi ]] && (($1 > 2)); then
        echo 2
    else
        echo "$1"
    fi
}

# with_job_limits COMMAND...: for a command that starts a job in its own way.
# MPI's leaks cannot be told from ours once it has unloaded its plugins, so jobs are not checked for leaks.
with_job_limits() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0:verify_asan_link_order=0 \
        TSAN_OPTIONS="$TSAN_OPTIONS:suppressions='$TEST_SOURCE_DIR/tests/support/tsan.supp':ignore_noninstrumented_modules=1" \
        watched timeout --kill-after=5 "$JOB_TIMEOUT" "$@" </dev/null
}

# launch ARGUMENT...: the launcher with any arguments.
launch() {
    with_job_limits "$TEST_MPIEXEC" "$@"
}

# preload_list LIBRARY...: prints a value for LD_PRELOAD, with the sanitizer's runtime first if there is one.
preload_list() {
    local IFS=:
    echo "${TEST_SANITIZER_RUNTIME:+$TEST_SANITIZER_RUNTIME:}$*"
}

# run_untraced RANKS COMMAND...
run_untraced() {
    launch -n "$@"
}

# need_untraced_success RANKS COMMAND...: skips the test where an MPI has a fault of its own. Debian's must pass.
need_untraced_success() {
    [[ $TEST_MPICC == /usr/bin/* ]] ||
        (cd "$(mktemp -d)" && JOB_TIMEOUT=20 allowing "$ANY_STATUS" run_untraced "$@") &>/dev/null ||
        skip "this MPI fails on '${*:2}' without the tracer"
}

# run_preloaded LIBRARIES RANKS COMMAND...: LIBRARIES, joined by colons, go into the ranks only.
run_preloaded() {
    launch -n "$2" env "LD_PRELOAD=$(preload_list "$1")" "${@:3}"
}

# run_traced RANKS COMMAND...: by default the trace lands in the current directory, so "." names it.
run_traced() {
    run_preloaded "$TEST_TRACER" "$@"
}

# dumpi_run ARGUMENT...: as in  dumpi_run -o trace -- "$TEST_MPIEXEC" -n 2 program
dumpi_run() {
    with_job_limits env "LD_PRELOAD=$TEST_SANITIZER_RUNTIME" dumpi run "$@"
}

LAMMPS_MELT=/usr/share/lammps/examples/melt/in.melt

# Debian builds both for its Open MPI.
need_lammps_and_mpi4py() {
    need_open_mpi
    need_command lmp
    [[ -e $LAMMPS_MELT && -e /usr/lib/python3/dist-packages/mpi4py ]] || skip "LAMMPS's examples or mpi4py are not installed"
    [[ $TEST_MPIEXEC == /usr/bin/* ]] || skip "the applications are built for another MPI"
}
