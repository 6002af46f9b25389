#!/usr/bin/env bash
# `dumpi run` keeps the names of a job's code, around the launcher and under it, also if the job dies.
# shellcheck source=helpers.sh
source "$(dirname "$0")/helpers.sh"

need_feature libdw

cat >app.c <<'C'
#include <mpi.h>
#include <signal.h>
void left(void) { MPI_Barrier(MPI_COMM_WORLD); }
void right(void) { MPI_Barrier(MPI_COMM_WORLD); }
int main(int argc, char **argv) {
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) left(); else right();
    MPI_Allreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (argc > 1) raise(SIGKILL);
    return MPI_Finalize();
}
C
"$TEST_MPICC" -g -Wl,--build-id app.c -o app

dumpi_run -o around/ -- "$TEST_MPIEXEC" -n 2 ./app
exits "$NONZERO" dumpi_run -o killed/ -- "$TEST_MPIEXEC" -n 2 ./app die
launch -n 2 env "LD_PRELOAD=$TEST_SANITIZER_RUNTIME" dumpi run -o under/ -- ./app

has_both_names() {
    grep -qas left under/*.names && grep -qas right under/*.names
}
eventually has_both_names
rm app

for trace in around killed under; do
    expect_equal "$(query_trace $trace 'sort_by(.rank) | map(.site | "\(.function):\(.line)") | join(" ")' --calls Barrier)" \
        "left:3 right:4" $trace
done
expect_contains "$(launch -n 2 dumpi-mpi stats --by site around 2>&1)" "right (app.c:4)"
