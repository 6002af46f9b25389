/* exotic_traffic KIND makes a known amount of one kind of traffic, on an even number of ranks. */
#include <mpi.h>
#include <string.h>

static int rank, size, left, right;
static char outgoing[256], incoming[256];

static MPI_Win open_window(void) {
    MPI_Win window;
    char *memory;
    MPI_Win_allocate(256, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    return window;
}

static void fence(void) {
    MPI_Win window = open_window();
    MPI_Win_fence(0, window);
    for (int epoch = 0; epoch < 3; epoch++) {
        MPI_Put(outgoing, 100, MPI_BYTE, right, 0, 100, MPI_BYTE, window);
        MPI_Get(incoming, 50, MPI_BYTE, right, 128, 50, MPI_BYTE, window);
        MPI_Win_fence(0, window);
    }
    MPI_Win_free(&window);
}

static MPI_Group group_of(int member) {
    MPI_Group world, one;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 1, &member, &one);
    return one;
}

static void epochs(void) {
    MPI_Win window = open_window();
    MPI_Win_post(group_of(left), 0, window);
    MPI_Win_start(group_of(right), 0, window);
    MPI_Put(outgoing, 64, MPI_BYTE, right, 0, 64, MPI_BYTE, window);
    MPI_Win_complete(window);
    MPI_Win_wait(window);
    MPI_Win_free(&window);
}

static void locks(void) {
    MPI_Win window = open_window();
    double ones[2] = {1, 1}, old;
    MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window);
    MPI_Accumulate(ones, 2, MPI_DOUBLE, 0, 0, 2, MPI_DOUBLE, MPI_SUM, window);
    MPI_Fetch_and_op(ones, &old, MPI_DOUBLE, 0, 64, MPI_SUM, window);
    MPI_Win_unlock(0, window);
    MPI_Win_free(&window);
}

static void neighbours(void) {
    MPI_Comm line;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(outgoing, 24, MPI_BYTE, incoming, 24, MPI_BYTE, line);
}

static void between(void) {
    MPI_Comm half, bridge;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, !(rank % 2), 5, &bridge);
    MPI_Bcast(outgoing, 40, MPI_BYTE, rank % 2 ? 0 : rank ? MPI_PROC_NULL : MPI_ROOT, bridge);
    MPI_Barrier(bridge);
}

/* Two messages with one tag, received in the other order. */
static void twins(void) {
    MPI_Comm copy;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Message message;
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Isend(outgoing, 10, MPI_BYTE, right, 1, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(outgoing, 20, MPI_BYTE, right, 1, copy, &requests[1]);
    MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, copy, &message, statuses);
    MPI_Mrecv(incoming, 256, MPI_BYTE, &message, statuses);
    MPI_Recv(incoming, 256, MPI_BYTE, left, 1, MPI_COMM_WORLD, statuses);
    MPI_Waitall(2, requests, statuses);
}

/* A persistent broadcast and a partitioned message, twice; or the same bytes by older means. */
static void repeated(void) {
#if MPI_VERSION >= 4
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Bcast_init(outgoing + 128, 30, MPI_BYTE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(outgoing, 2, 16, MPI_BYTE, right, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Precv_init(incoming, 2, 16, MPI_BYTE, left, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[2]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(3, requests);
        MPI_Pready_range(0, 1, requests[1]);
        MPI_Waitall(3, requests, statuses);
    }
    for (int i = 0; i < 3; i++)
        MPI_Request_free(&requests[i]);
#else
    for (int i = 0; i < 2; i++) {
        MPI_Bcast(outgoing, 30, MPI_BYTE, 0, MPI_COMM_WORLD);
        MPI_Sendrecv_replace(outgoing, 32, MPI_BYTE, right, 0, left, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
#endif
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } kinds[] = {{"fence", fence},     {"epochs", epochs}, {"locks", locks},      {"neighbours", neighbours},
                 {"between", between}, {"twins", twins},   {"repeated", repeated}};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    left = (rank + size - 1) % size;
    right = (rank + 1) % size;
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++)
        if (argc > 1 && strcmp(argv[1], kinds[i].name) == 0)
            kinds[i].run();
    return MPI_Finalize();
}
