#!/usr/bin/env bash
# Usage: exports.sh MPI_LIBRARY...
# The tracers define every function that the MPI library has. The loader defines MPI's names, the C library's that set
# a signal's action or mask, and nothing else that could clash.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_command nm

# functions NM_ARGUMENT...
functions() {
    nm --defined-only --extern-only "$@" | awk '$2 ~ /^[TWi]$/ { sub(/@.*/, "", $3); print $3 }' | sort -u
}

sed '/^#/d; /^$/d; s/\*/.*/' "$TEST_SOURCE_DIR/common/schema/unwrapped.txt" >unwrapped
# Names in capitals are Fortran's.
functions --dynamic "$@" | sed -n 's/^PMPI_\(.*[a-z]\)/\1/p' | grep -Evxf unwrapped >wanted
expect_between "$(wc -l <wanted)" 350 1000 "functions of MPI"

functions --dynamic "$TEST_TRACER_FILE" >shared
expect_same_files <(sed -n 's/^traced_MPI_//p' shared) wanted
expect_same_files <(sed -n 's/^traced_PMPI_//p' shared) wanted
expect_equal "$(nm --dynamic --defined-only "$TEST_TRACER_FILE" | matching -Ev ' (traced_|dumpi_tracer_)')" "" \
    "other symbols of the tracer"
hooks='sigaction|(__sysv_)?signal|sigprocmask|pthread_sigmask|__asan_default_options|__gmon_start__|DUMPI_PLACEHOLDER'
expect_equal "$(nm --dynamic --defined-only "$TEST_TRACER" |
    matching -Ev " (P?MPI_|mpi_|libdumpi_|__cyg_profile_func_|__odr_asan|($hooks)$)")" "" "other symbols of the loader"
expect_equal "$(readelf --dynamic "$TEST_TRACER" "$TEST_TRACER_FILE" | matching -E 'NEEDED.*\[libmpi|PATH')" "" \
    "dependencies on an MPI"

expect_same_files <(functions "$TEST_LIB_DIR/libdumpi.a" | sed -n 's/^P\?MPI_//p') wanted
expect_same_files <(functions "$TEST_LIB_DIR/libdumpi_wrap.a" | sed -n 's/^__wrap_PMPI_//p') wanted
