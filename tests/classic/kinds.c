/* classic_kinds KIND... makes those kinds of calls, all of which sst-dumpi knows. Every run on the same
 * number of ranks makes the same calls with the same results. The traces in sst/ are of this program. */
#include <mpi.h>
#include <pthread.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 3 };

static int rank, size, next, previous, out[64], in[64];

/* Each rank sends the next 4 * (rank + 1) ints, three times. */
static void ring(void) {
    for (int step = 0; step < 3; step++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(in, 64, MPI_INT, previous, step, WORLD, &requests[0]);
        MPI_Isend(out, 4 * (rank + 1), MPI_INT, next, step, WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

static void p2p(void) {
    MPI_Request requests[2] = {MPI_REQUEST_NULL};
    MPI_Status status;
    int number;
    MPI_Iprobe(previous, 99, WORLD, &number, &status);
    MPI_Irecv(in, 8, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[1]);
    MPI_Test(&requests[0], &number, MPI_STATUS_IGNORE);
    MPI_Ssend(out, 1, MPI_INT, next, 1, WORLD);
    MPI_Waitany(2, requests, &number, &status);
    MPI_Issend(out, 2, MPI_INT, next, 2, WORLD, &requests[0]);
    MPI_Probe(previous, MPI_ANY_TAG, WORLD, &status);
    MPI_Get_count(&status, MPI_INT, &number);
    MPI_Recv(in, 8, MPI_INT, previous, 2, WORLD, &status);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Sendrecv(out, 3, MPI_INT, next, 3, in, 8, MPI_INT, previous, 3, WORLD, &status);
    MPI_Recv_init(in, 4, MPI_INT, previous, 4, WORLD, &requests[0]);
    MPI_Send_init(out, 4, MPI_INT, next, 4, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    MPI_Send(out, 5, MPI_INT, MPI_PROC_NULL, 5, WORLD);
}

static void coll(void) {
    static const int counts[MOST_RANKS] = {1, 2, 3}, ones[MOST_RANKS] = {1, 1, 1};
    static const int places[MOST_RANKS] = {0, 4, 8};
    MPI_Barrier(WORLD);
    MPI_Bcast(out, 6, MPI_INT, 1, WORLD);
    MPI_Reduce(out, in, 2, MPI_INT, MPI_MAX, 0, WORLD);
    MPI_Allreduce(out, in, 3, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(out, in, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Gatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, 1, WORLD);
    MPI_Scatter(out, 2, MPI_INT, in, 2, MPI_INT, 0, WORLD);
    MPI_Scatterv(out, counts, places, MPI_INT, in, counts[rank], MPI_INT, 1, WORLD);
    MPI_Allgather(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    MPI_Allgatherv(out, counts[rank], MPI_INT, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(out, 4, MPI_INT, in, 4, MPI_INT, WORLD);
    MPI_Alltoallv(out, ones, places, MPI_INT, in, ones, places, MPI_INT, WORLD);
}

static void comm(void) {
    MPI_Comm copy, reversed, side, bridge, merged, last, line;
    MPI_Group all, one;
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_name(copy, "copy");
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Bcast(out, 1, MPI_INT, 0, reversed);
    MPI_Comm_split(WORLD, rank == 0, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank == 0, 7, &bridge);
    MPI_Intercomm_merge(bridge, rank == 0, &merged);
    MPI_Barrier(merged);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_incl(all, 1, (int[]){size - 1}, &one);
    MPI_Comm_create(WORLD, one, &last);
    MPI_Cart_create(WORLD, 1, &size, (int[]){1}, 0, &line);
    MPI_Comm_free(&copy);
}

static void types(void) {
    MPI_Datatype column, mixed;
    MPI_Status status;
    MPI_Type_vector(3, 2, 4, MPI_INT, &column);
    MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE},
                           &mixed);
    MPI_Type_commit(&column);
    MPI_Type_commit(&mixed);
    MPI_Sendrecv(out, 2, column, next, 0, in, 2, column, previous, 0, WORLD, &status);
    MPI_Sendrecv_replace(in, 1, mixed, next, 1, previous, 1, WORLD, &status);
    MPI_Type_free(&column);
    MPI_Type_free(&mixed);
}

static void rma(void) {
    MPI_Win window;
    MPI_Win_create(in, sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 5, MPI_INT, next, 2, 5, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void io(void) {
    MPI_File file;
    MPI_Status status;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_at_all(file, (MPI_Offset)16 * rank, out, 4, MPI_INT, &status);
    MPI_File_read_at(file, (MPI_Offset)16 * rank, in, 2, MPI_INT, &status);
    MPI_File_close(&file);
}

static void *reduce(void *unused) {
    MPI_Allreduce(out, in, 1, MPI_INT, MPI_MIN, WORLD);
    return unused;
}

static void threads(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, reduce, NULL) != 0 || pthread_join(thread, NULL) != 0)
        MPI_Abort(WORLD, 1);
}

static void marks(void) {
    for (int step = 0; step < 2; step++) {
        MPI_Pcontrol(2, "begin step %d", step);
        MPI_Sendrecv_replace(in, 2, MPI_INT, next, 0, previous, 0, WORLD, MPI_STATUS_IGNORE);
        MPI_Pcontrol(2, "end step %d", step);
    }
}

static void halt(void) {
    MPI_Abort(WORLD, 3);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"ring", ring}, {"p2p", p2p}, {"coll", coll},       {"comm", comm},   {"types", types},
                 {"rma", rma},   {"io", io},   {"threads", threads}, {"marks", marks}, {"halt", halt}};
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (size > MOST_RANKS)
        return MPI_Abort(WORLD, 2);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    for (int word = 1; word < argc; word++)
        for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
            if (strcmp(argv[word], kinds[i].name) == 0)
                kinds[i].run();
    return MPI_Finalize();
}
