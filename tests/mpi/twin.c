/* Two ranks. It makes the calls of twin.F90, in the same order, and prints the same. */
#include "expect.h"

#include <stdio.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

static int outgoing[8], incoming[8], number, flag;
static const int counts[] = {1, 2}, places[] = {0, 4}, ones[] = {1, 1};

static void show(const char *what, int first, int second) {
    if (rank == 0)
        printf("%s %d %d\n", what, first, second);
}

static void point_to_point(void) {
    MPI_Request requests[3];
    MPI_Status status;
    MPI_Sendrecv(outgoing, 3, MPI_INTEGER, peer, 7, incoming, 8, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG,
                 WORLD, &status);
    MPI_Get_count(&status, MPI_INTEGER, &number);
    show("sendrecv", incoming[2], number);
    for (int i = 0; i < 3; i++)
        MPI_Isend(outgoing, 1, MPI_INTEGER, MPI_PROC_NULL, i, WORLD, &requests[i]);
    MPI_Wait(&requests[2], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Irecv(incoming, 8, MPI_INTEGER, MPI_ANY_SOURCE, 1, WORLD, &requests[1]);
    MPI_Send(outgoing, 2, MPI_INTEGER, peer, 1, WORLD);
    MPI_Waitany(3, requests, &number, MPI_STATUS_IGNORE);
    MPI_Recv_init(incoming, 8, MPI_INTEGER, peer, 2, WORLD, &requests[0]);
    MPI_Start(&requests[0]);
    MPI_Issend(outgoing, 5, MPI_INTEGER, peer, 2, WORLD, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    show("waitall", incoming[4], 0);
}

static void collectives(void) {
    const MPI_Datatype types[] = {MPI_INTEGER, MPI_INTEGER};
    MPI_Request request;
    incoming[0] = rank + 5;
    MPI_Allreduce(MPI_IN_PLACE, incoming, 1, MPI_INTEGER, MPI_SUM, WORLD);
    show("allreduce", incoming[0], 0);
    MPI_Gatherv(outgoing, counts[rank], MPI_INTEGER, incoming, counts, places, MPI_INTEGER, 0, WORLD);
    show("gatherv", incoming[0], incoming[5]);
    MPI_Alltoallw(outgoing, ones, places, types, incoming, ones, places, types, WORLD);
    MPI_Reduce_scatter(outgoing, incoming, counts, MPI_INTEGER, MPI_MAX, WORLD);
    MPI_Iallgatherv(outgoing, 1, MPI_INTEGER, incoming, ones, places, MPI_INTEGER, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    show("iallgatherv", incoming[0], incoming[4]);
}

static void topologies(void) {
    const int sizes[] = {2, 1}, wraps[] = {0, 1}, corner[] = {1, 0};
    MPI_Comm grid, row;
    MPI_Cart_create(WORLD, 2, sizes, wraps, 0, &grid);
    MPI_Cart_rank(grid, corner, &number);
    show("cart_rank", number, 0);
    MPI_Cart_sub(grid, corner, &row);
    MPI_Cartdim_get(row, &number);
    MPI_Comm_set_name(row, "the row");
    MPI_Neighbor_allgatherv(outgoing, 1, MPI_INTEGER, incoming, ones, places, MPI_INTEGER, row);
    MPI_Comm_free(&row);
    MPI_Comm_free(&grid);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)state;
    int size;
    MPI_Comm_size(WORLD, &size);
    show("deleted", (int)(intptr_t)value, size);
    return MPI_SUCCESS;
}

static void attributes(void) {
    void *value;
    int key;
    MPI_Comm_get_attr(WORLD, MPI_TAG_UB, &value, &flag);
    show("tag_ub", flag, *(int *)value >= 32767);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_get_attr(WORLD, key, &value, &flag);
    MPI_Comm_set_attr(WORLD, key, (void *)1234);
    MPI_Comm_get_attr(WORLD, key, &value, &flag);
    show("attribute", flag, (int)(intptr_t)value);
    MPI_Comm_delete_attr(WORLD, key);
    MPI_Comm_free_keyval(&key);
}

static void on_error(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
    (void)code;
    MPI_Comm_rank(*comm, &number);
}

// NOLINTNEXTLINE(readability-non-const-parameter)
static void on_reduce(void *in, void *out, int *count, MPI_Datatype *type) {
    (void)count;
    MPI_Type_size(*type, &number);
    *(int *)out = *(int *)in * 100 + number;
}

static void callbacks(void) {
    MPI_Errhandler handler;
    MPI_Op operation;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Errhandler_free(&handler);
    MPI_Send(outgoing, 1, MPI_INTEGER, 77, 0, WORLD);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    show("failed", MPI_Send(outgoing, 1, MPI_INTEGER, 77, 0, WORLD) != MPI_SUCCESS, 0);
    MPI_Op_create(on_reduce, 1, &operation);
    MPI_Reduce_local(outgoing, incoming, 1, MPI_INTEGER, operation);
    MPI_Op_free(&operation);
    show("reduced", incoming[0], 0);
}

static void files_and_windows(void) {
    MPI_Datatype pairs;
    MPI_File file;
    MPI_Win window;
    void *value;
    MPI_Type_vector(2, 1, 2, MPI_INTEGER, &pairs);
    MPI_Type_commit(&pairs);
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 8 * rank, outgoing, 1, pairs, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    MPI_Type_free(&pairs);
    MPI_Win_allocate(32, 4, MPI_INFO_NULL, WORLD, &value, &window);
    MPI_Win_get_attr(window, MPI_WIN_DISP_UNIT, &value, &flag);
    MPI_Win_fence(0, window);
    MPI_Put(outgoing, 1, MPI_INTEGER, peer, 7, 1, MPI_INTEGER, window);
    MPI_Win_fence(0, window);
    MPI_Get(incoming, 1, MPI_INTEGER, rank, 7, 1, MPI_INTEGER, window);
    MPI_Win_fence(0, window);
    show("put", incoming[0], *(int *)value);
    MPI_Win_free(&window);
}

static void hints(void) {
    MPI_Info info;
    char key[MPI_MAX_INFO_KEY + 1], value[21];
    int count;
    MPI_Info_create(&info);
    MPI_Info_set(info, "colour", "green");
    MPI_Info_get_nkeys(info, &count);
    MPI_Info_get_nthkey(info, 0, key);
    MPI_Info_get_valuelen(info, key, &count, &flag);
    MPI_Info_get(info, key, 20, value, &flag);
    show("info", (int)strlen(key), (int)strcspn(value, "n") + 1);
    MPI_Info_free(&info);
}

int main(void) {
    MPI_Initialized(&flag);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &number);
    peer = 1 - rank;
    for (int i = 0; i < 8; i++)
        outgoing[i] = 10 * rank + i + 1;
    point_to_point();
    collectives();
    topologies();
    attributes();
    callbacks();
    files_and_windows();
    hints();
    MPI_Pcontrol(2, NULL);
    MPI_Wtime();
    return MPI_Finalize();
}
