/* The job in the stored traces, on two ranks. With an argument it hangs at the end, to be killed. */
#include <mpi.h>
#include <stddef.h>

static int ask_size(MPI_Comm comm, int key, void *value, void *extra) {
    (void)key, (void)value, (void)extra;
    int size;
    return MPI_Comm_size(comm, &size);
}

int main(int argc, char **argv) {
    int provided, rank, key, out[5] = {0}, in[5];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Datatype huge;
    MPI_Count bytes;
    MPI_Type_contiguous(1000000000, MPI_DOUBLE, &huge);
    MPI_Type_commit(&huge);
    MPI_Type_size_x(huge, &bytes);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, ask_size, &key, NULL);
    MPI_Comm_set_attr(node, key, NULL);
    MPI_Comm_delete_attr(node, key);
    MPI_Comm_set_errhandler(node, MPI_ERRORS_RETURN);
    MPI_Send(out, 1, MPI_INT, 99, 0, node);
    MPI_Request request;
    MPI_Irecv(in, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, node, &request);
    MPI_Send(out, 3, MPI_INT, 1 - rank, 7, node);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Iallreduce(MPI_IN_PLACE, in, 3, MPI_INT, MPI_SUM, node, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (argc > 1)
        MPI_Recv(in, 5, MPI_INT, 1 - rank, 9, node, MPI_STATUS_IGNORE);
    MPI_Finalize();
    return 0;
}
