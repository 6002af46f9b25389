/* Two ranks. Calls before MPI_Init, from callbacks, after MPI_Finalize and at exit; life_cycle.sh lists them.
 */
#include "expect.h"

#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

static int number;

__attribute__((constructor)) static void before_main(void) {
    MPI_Initialized(&number);
}

static void at_exit(void) {
    MPI_Finalized(&number);
}

__attribute__((destructor)) static void after_main(void) {
    MPI_Get_version(&number, &number);
}

static int on_copy(MPI_Comm comm, int key, void *state, void *in, void *out, int *is_copied) {
    (void)key, (void)state, (void)in, (void)out;
    *is_copied = 0;
    return MPI_Comm_test_inter(comm, &number);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Barrier(WORLD);
}

static void on_error(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
    (void)code;
    MPI_Comm copy;
    MPI_Comm_dup(*comm, &copy);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static void on_reduce(void *in, void *out, int *count, MPI_Datatype *type) {
    (void)count;
    MPI_Type_size(*type, &number);
    *(int *)out += *(int *)in;
}

static void call_back(void) {
    int key, in = 2, sum = 3;
    MPI_Errhandler handler;
    MPI_Op add;
    MPI_Comm_create_keyval(on_copy, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Send(NULL, 0, MPI_INT, 9, 0, MPI_COMM_SELF);
    MPI_Op_create(on_reduce, 1, &add);
    MPI_Reduce_local(&in, &sum, 1, MPI_INT, add);
    require(sum == 5);
}

/* Inside these, MPI calls its own public functions. */
static void write_together(void) {
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_ordered(file, &number, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv) {
    require(atexit(at_exit) == 0);
    MPI_Init(&argc, &argv);
    write_together();
    call_back();
    PMPI_Wtick();
    MPI_Finalize();
    MPI_Initialized(&number);
    return 0;
}
