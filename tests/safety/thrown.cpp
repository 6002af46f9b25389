// An error handler throws. The program rests, and goes on further down the stack than the call that was left.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>
#include <unistd.h>

static void throw_code(MPI_Comm *, int *code, ...) {
    throw *code;
}

__attribute__((noinline)) static void go_on() {
    volatile char depth[8192];
    for (int i = 0; i < 1000; i++)
        depth[i] = static_cast<char>(MPI_Barrier(MPI_COMM_SELF));
}

int main() {
    MPI_Init(nullptr, nullptr);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(throw_code, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Send(nullptr, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
    } catch (int) {
        usleep(300000);
    }
    go_on();
    return MPI_Finalize();
}
