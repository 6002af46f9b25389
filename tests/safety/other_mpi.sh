#!/usr/bin/env bash
# A program of another MPI runs untraced, with a message.
source "$(dirname "$0")/safety.sh"

other=openmpi
[[ $TEST_MPI_FAMILY != openmpi ]] || other=mpich
need_command mpicc.$other mpiexec.$other
# Elsewhere they may need different releases of one library, and the program cannot even be loaded.
[[ $(dirname "$TEST_MPICC") -ef $(dirname "$(command -v mpicc.$other)") ]] || skip "the MPIs are from different places"
mpicc.$other -D_GNU_SOURCE "$TEST_DIR/mishap.c" -o ../program

errors=$(with_job_limits mpiexec.$other -n 2 env "LD_PRELOAD=$TEST_TRACER" ../program nothing 2>&1)
expect_one_warning "program uses another MPI"
expect_contains "$errors" "The job goes on untraced."
expect_failure 0 "no trace: program uses another MPI" dumpi_run -- mpiexec.$other -n 1 ../program nothing
expect_equal "$(suffixes)" ""

# One that is loaded later cannot start afresh.
mpicc.$other -D_GNU_SOURCE -Dmain=plugin_main -shared -fPIC "$TEST_DIR/mishap.c" -o ../plugin.so
"$TEST_CC" -x c - -ldl -o ../host <<'END'
#include <dlfcn.h>
int main(int argc, char **argv) {
    int (*run)(int, char **) = dlsym(dlopen("../plugin.so", RTLD_NOW), "plugin_main");
    return run(argc, argv);
}
END
traced_alone ../host nothing
expect_equal "$status" 1 "status"
expect_one_warning "host uses another MPI"
