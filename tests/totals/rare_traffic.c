/* rare_traffic [BEFORE AFTER]: the traffic that the other test programs lack, on two or more ranks, between
 * so many calls of MPI_Wtime. Every run makes the same calls with the same results. */
#include <mpi.h>
#include <setjmp.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

enum { MOST_RANKS = 8, ROOM = 256 };

static int rank, size, left, right, outgoing[ROOM], incoming[ROOM];

static void receive(int tag) {
    MPI_Recv(incoming, ROOM, MPI_INT, left, tag, WORLD, MPI_STATUS_IGNORE);
}

static void odd_messages(void) {
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Irecv(incoming, 9, MPI_INT, left, 1, WORLD, &requests[0]);
    MPI_Irecv(incoming + 9, 9, MPI_INT, left, 2, WORLD, &requests[1]);
    MPI_Barrier(WORLD);
    MPI_Rsend(outgoing, 3, MPI_INT, right, 1, WORLD);
    MPI_Irsend(outgoing, 0, MPI_INT, right, 2, WORLD, &requests[2]);
    MPI_Waitall(3, requests, statuses);
    /* The size of a receive that is freed is never known. */
    MPI_Irecv(incoming + 100, 7, MPI_INT, left, 3, WORLD, requests);
    MPI_Request_free(requests);
    MPI_Ssend(outgoing, 5, MPI_INT, right, 3, WORLD);
    /* A send whose cancellation comes too late. */
    MPI_Isend(outgoing, 6, MPI_INT, right, 4, WORLD, requests);
    receive(4);
    MPI_Barrier(WORLD);
    MPI_Cancel(requests);
    MPI_Wait(requests, statuses);
    MPI_Sendrecv(outgoing, 11, MPI_INT, rank ? MPI_PROC_NULL : 1, 5, incoming, ROOM, MPI_INT,
                 rank == 1 ? 0 : MPI_PROC_NULL, 5, WORLD, statuses);
    MPI_Send_init(outgoing, 2, MPI_INT, MPI_PROC_NULL, 6, WORLD, &requests[0]);
    MPI_Recv_init(incoming, 2, MPI_INT, MPI_PROC_NULL, 6, WORLD, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, statuses);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* The requests outlive their communicator and their datatype, whose handles are then used again. */
static void orphans(void) {
    for (int ints = 1; ints < 40; ints *= 3) {
        MPI_Comm reversed;
        MPI_Datatype block;
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Comm_split(WORLD, 0, ints % 9 ? -rank : rank, &reversed);
        MPI_Type_contiguous(ints, MPI_INT, &block);
        MPI_Type_commit(&block);
        int own;
        MPI_Comm_rank(reversed, &own);
        MPI_Send_init(outgoing, 2, block, (own + 1) % size, 0, reversed, &requests[0]);
        MPI_Recv_init(incoming, 3, block, MPI_ANY_SOURCE, 0, reversed, &requests[1]);
        MPI_Type_free(&block);
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        MPI_Startall(2, requests);
        MPI_Comm_free(&reversed);
        MPI_Waitall(2, requests, statuses);
        MPI_Request_free(&requests[0]);
        MPI_Request_free(&requests[1]);
    }
}

static void mixed_types(void) {
    int counts[MOST_RANKS], places[MOST_RANKS], own_counts[MOST_RANKS];
    MPI_Aint addresses[2] = {0, 64};
    MPI_Datatype types[MOST_RANKS], own_types[MOST_RANKS];
    for (int i = 0; i < size; i++) {
        counts[i] = i, own_counts[i] = rank, places[i] = 64 * i;
        types[i] = i % 2 ? MPI_DOUBLE : MPI_SHORT, own_types[i] = rank % 2 ? MPI_DOUBLE : MPI_SHORT;
    }
    MPI_Request request;
    MPI_Alltoallw(outgoing, counts, places, types, incoming, own_counts, places, own_types, WORLD);
    MPI_Ialltoallw(outgoing, counts, places, types, incoming, own_counts, places, own_types, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm ring;
    MPI_Dist_graph_create_adjacent(WORLD, 1, &left, (int[]){1}, 1, &right, (int[]){1}, MPI_INFO_NULL, 0,
                                   &ring);
    MPI_Neighbor_alltoallw(outgoing, (int[]){1 + right}, addresses, &types[right], incoming,
                           (int[]){1 + rank}, addresses, own_types, ring);
    MPI_Comm_free(&ring);
}

static void reductions_in_place(void) {
    int counts[MOST_RANKS], places[MOST_RANKS];
    for (int i = 0; i < size; i++)
        counts[i] = 1 + i, places[i] = 8 * i;
    MPI_Scan(MPI_IN_PLACE, incoming, 3, MPI_INT, MPI_MAX, WORLD);
    MPI_Exscan(MPI_IN_PLACE, incoming, 5, MPI_INT, MPI_MAX, WORLD);
    MPI_Reduce_scatter(MPI_IN_PLACE, incoming, counts, MPI_INT, MPI_MAX, WORLD);
    MPI_Reduce_scatter_block(MPI_IN_PLACE, incoming, 2, MPI_INT, MPI_MAX, WORLD);
    MPI_Gatherv(rank ? outgoing : MPI_IN_PLACE, 1 + rank, MPI_INT, incoming, counts, places, MPI_INT, 0,
                WORLD);
    MPI_Scatterv(outgoing, counts, places, MPI_INT, rank ? incoming : MPI_IN_PLACE, 1 + rank, MPI_INT, 0,
                 WORLD);
    MPI_Allreduce(outgoing, incoming, 0, MPI_INT, MPI_MAX, WORLD);
    MPI_Allreduce(outgoing, incoming, 4, MPI_INT, MPI_MAX, MPI_COMM_SELF);
}

static void one_sided(void) {
    MPI_Comm reversed;
    MPI_Win window;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(sizeof incoming, sizeof(int), MPI_INFO_NULL, reversed, &(void *){NULL}, &window);
    MPI_Comm_free(&reversed);
    MPI_Win_lock_all(0, window);
    MPI_Rput(outgoing, 3, MPI_INT, 0, 4 * rank, 3, MPI_INT, window, &requests[0]);
    MPI_Rget(incoming, 5, MPI_INT, 1, 40, 5, MPI_INT, window, &requests[1]);
    MPI_Raccumulate(outgoing, 7, MPI_INT, 0, 50, 7, MPI_INT, MPI_MAX, window, &requests[2]);
    MPI_Rget_accumulate(outgoing, 9, MPI_INT, incoming + 8, 9, MPI_INT, 1, 60, 9, MPI_INT, MPI_MAX, window,
                        &requests[3]);
    MPI_Waitall(4, requests, statuses);
    MPI_Compare_and_swap(outgoing, outgoing + 1, incoming, MPI_INT, 0, 80, window);
    MPI_Fetch_and_op(NULL, incoming + 1, MPI_INT, 1, 81, MPI_NO_OP, window);
    MPI_Put(outgoing, 3, MPI_INT, MPI_PROC_NULL, 0, 3, MPI_INT, window);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void files(void) {
    MPI_File file;
    MPI_Request request;
    MPI_Status status;
    MPI_Offset own = 400 * (MPI_Offset)rank, end = 400 * (MPI_Offset)size;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write_ordered(file, outgoing, 2, MPI_INT, &status);
    MPI_File_write_shared(file, outgoing, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_at_all_begin(file, own, outgoing, 100, MPI_INT);
    MPI_File_write_at_all_end(file, outgoing, &status);
    MPI_Barrier(WORLD);
    MPI_File_seek(file, own, MPI_SEEK_SET);
    MPI_File_write(file, outgoing, 3, MPI_INT, &status);
    MPI_File_read_all(file, incoming, 9, MPI_INT, &status);
    MPI_File_read_all_begin(file, incoming, 17, MPI_INT);
    MPI_File_read_all_end(file, incoming, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, own, incoming, 33, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    /* The file ends within this one. */
    MPI_File_read_at(file, end - 8, incoming, 64, MPI_INT, &status);
    MPI_File_close(&file);
}

static int talk_on_delete(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    MPI_Sendrecv_replace(incoming, 13, MPI_INT, right, 7, left, 7, WORLD, MPI_STATUS_IGNORE);
    return MPI_Bcast(outgoing, 21, MPI_INT, 1, WORLD);
}

static jmp_buf way_out;

static void jump_out(MPI_Comm *comm, int *code, ...) { // NOLINT(readability-non-const-parameter)
    (void)comm, (void)code;
    longjmp(way_out, 1);
}

static void callbacks(void) {
    int key;
    MPI_Comm copy;
    MPI_Errhandler handler;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, talk_on_delete, &key, NULL);
    MPI_Comm_dup(WORLD, &copy);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_delete_attr(copy, key);
    /* MPI_Finalize deletes this one. */
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Bcast(outgoing, 4, MPI_INT, size, copy);
    MPI_Comm_create_errhandler(jump_out, &handler);
    MPI_Comm_set_errhandler(copy, handler);
    if (!setjmp(way_out))
        MPI_Send(outgoing, 4, MPI_INT, right, -9, copy);
}

static void make_traffic(void) {
    odd_messages();
    orphans();
    mixed_types();
    reductions_in_place();
    one_sided();
    files();
    callbacks();
}

int main(int argc, char **argv) {
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    if (size < 2 || size > MOST_RANKS)
        return MPI_Abort(WORLD, 2);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    long before = argc > 2 ? strtol(argv[1], NULL, 10) : 0, after = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    /* The calls before and after have one site, since the compiler cannot split this loop. */
    for (volatile long step = 0; step <= before + after; step++) {
        if (step == before)
            make_traffic();
        MPI_Wtime();
    }
    return MPI_Finalize();
}
