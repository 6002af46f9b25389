/* faults KIND: a solver with one fault planted in it, or with none. Work is counted in CPU time, so that a
 * busy machine does not change it. */
#include <mpi.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline))

enum { STEPS = 40, STEP_US = 2000, CELLS = 4000, SLOW_STEP = 24 };

static int rank, size, step;
static const char *kind = "";
static volatile double field;

static int is(const char *name) {
    return strcmp(kind, name) == 0;
}

static long cpu_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Its samples count for the function that has it. */
__attribute__((always_inline)) static inline void compute(long us) {
    for (long end = cpu_us() + us; cpu_us() < end;)
        for (int i = 0; i < 10000; i++)
            field = field * 0.5 + 1;
}

APART static double global_sum(double own) {
    double sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

APART static void smooth(void) {
    compute(STEP_US);
}

APART static void refine(long us) {
    compute(us);
}

APART static void look_up_table(void) {
    compute(3L * STEP_US);
}

APART static void rebuild_mesh(void) {
    compute((long)STEPS * STEP_US);
}

APART static void relax(void) {
    double out = field, in;
    MPI_Sendrecv(&out, 1, MPI_DOUBLE, (rank + 1) % size, 0, &in, 1, MPI_DOUBLE, (rank + size - 1) % size, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    smooth();
    if ((is("slow_rank") && rank == 1) || (is("slow_ranks") && rank % 2) ||
        (is("in_turn") && step % size == rank))
        refine(2L * STEP_US);
    if (is("slow_function"))
        look_up_table();
    if (is("slow_step") && step == SLOW_STEP)
        rebuild_mesh();
    field = global_sum(in);
}

APART static void sweep(void) {
    double edge = 0;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank)
        MPI_Recv(&edge, 1, MPI_DOUBLE, rank - 1, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    compute(STEP_US);
    if (rank + 1 < size)
        MPI_Send(&edge, 1, MPI_DOUBLE, rank + 1, 1, MPI_COMM_WORLD);
    field = global_sum(edge);
}

APART static void swap_cells(void) {
    static double cells[CELLS];
    for (int i = 0; i < CELLS; i++)
        MPI_Sendrecv_replace(&cells[i], 1, MPI_DOUBLE, rank ^ 1, 2, rank ^ 1, 2, MPI_COMM_WORLD,
                             MPI_STATUS_IGNORE);
    field = cells[0];
}

APART static void write_log(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (!rank)
        nanosleep(&(struct timespec){.tv_nsec = 3000L * STEP_US}, NULL);
    field = global_sum(field);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    kind = argc > 1 ? argv[1] : kind;
    for (step = 0; step < STEPS; step++) {
        relax();
        if (is("chain"))
            sweep();
        if (is("tiny_messages"))
            swap_cells();
        if (is("blocked_root"))
            write_log();
        field = global_sum(field);
    }
    MPI_Finalize();
    return 0;
}
