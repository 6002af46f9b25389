#include "cli/mpi/world.h"

#include "lib/message.h"
#include "lib/threads.h"
#include <mpi.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

enum { TAG_WHOLE, TAG_LENGTH, TAG_PART };
enum { LARGEST_WHOLE = 64 << 10, LARGEST_PART = 1 << 30 };
/* MPI keeps short messages until they are received, so every so many must wait for that. */
enum { SENDS_PER_RECEIPT = 16 };
/* A sender that sleeps may hold up the leader, which gathers from all. */
enum { FIRST_NAP_NS = 10000, LONGEST_SENDING_NAP_NS = 200000, LONGEST_NAP_NS = 2000000 };

static pthread_t joiner;
static bool has_left;

/* ---- Waiting ---- */

/* MPI waits by spinning, which would take a core from the threads that do the work. */
static void nap(long *ns, long longest_ns) {
    if (*ns > FIRST_NAP_NS)
        nanosleep(&(struct timespec){.tv_nsec = *ns}, NULL);
    *ns += *ns / 4 + FIRST_NAP_NS / 16;
    *ns = *ns < longest_ns ? *ns : longest_ns;
}

static void await(MPI_Request *request, long longest_nap_ns) {
    long nap_ns = 0;
    for (int is_over; MPI_Test(request, &is_over, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_over;)
        nap(&nap_ns, longest_nap_ns);
}

/* ---- Messages ---- */

static int part_at(const serialiser *data, size_t offset) {
    return data->length - offset < LARGEST_PART ? (int)(data->length - offset) : LARGEST_PART;
}

static void broadcast(serialiser *data) {
    uint64_t length = data->length;
    MPI_Request request;
    MPI_Ibcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD, &request);
    await(&request, LONGEST_NAP_NS);
    if (team_own_process())
        serialiser_extend(data, (size_t)length);
    for (size_t offset = 0; offset < data->length; offset += LARGEST_PART)
        MPI_Bcast(data->bytes + offset, part_at(data, offset), MPI_BYTE, 0, MPI_COMM_WORLD);
}

/* A long message needs both ends awake, so its length goes first, to find the receiver ready. */
static void send_to(unsigned to, const serialiser *data) {
    static unsigned sent;
    uint64_t length = data->length;
    MPI_Request request;
    if (length > LARGEST_WHOLE)
        MPI_Issend(&length, 1, MPI_UINT64_T, (int)to, TAG_LENGTH, MPI_COMM_WORLD, &request);
    else if (team_own_process() && ++sent % SENDS_PER_RECEIPT == 0)
        MPI_Issend(data->bytes, (int)length, MPI_BYTE, (int)to, TAG_WHOLE, MPI_COMM_WORLD, &request);
    else
        MPI_Isend(data->bytes, (int)length, MPI_BYTE, (int)to, TAG_WHOLE, MPI_COMM_WORLD, &request);
    await(&request, LONGEST_SENDING_NAP_NS);
    for (size_t offset = 0; length > LARGEST_WHOLE && offset < data->length; offset += LARGEST_PART)
        MPI_Send(data->bytes + offset, part_at(data, offset), MPI_BYTE, (int)to, TAG_PART, MPI_COMM_WORLD);
}

static void receive_from(unsigned from, serialiser *data) {
    MPI_Status status;
    long nap_ns = 0;
    for (int is_there;
         MPI_Iprobe((int)from, MPI_ANY_TAG, MPI_COMM_WORLD, &is_there, &status) == MPI_SUCCESS && !is_there;)
        nap(&nap_ns, LONGEST_NAP_NS);
    if (status.MPI_TAG == TAG_WHOLE) {
        int count;
        MPI_Get_count(&status, MPI_BYTE, &count);
        MPI_Recv(serialiser_extend(data, (size_t)count), count, MPI_BYTE, (int)from, TAG_WHOLE,
                 MPI_COMM_WORLD, &status);
        return;
    }
    uint64_t length;
    MPI_Recv(&length, 1, MPI_UINT64_T, (int)from, TAG_LENGTH, MPI_COMM_WORLD, &status);
    serialiser_extend(data, (size_t)length);
    for (size_t offset = 0; offset < data->length; offset += LARGEST_PART)
        MPI_Recv(data->bytes + offset, part_at(data, offset), MPI_BYTE, (int)from, TAG_PART, MPI_COMM_WORLD,
                 &status);
}

/* ---- Joining and leaving ---- */

/* MPI's own threads inherit the mask. If one of them took a signal, it could remove output that the command
 * is just moving into place. */
static int start_mpi(void) {
    sigset_t all, before;
    sigfillset(&all);
    sigdelset(&all, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return level;
}

/* A launcher may bind a process to one core, to a socket that it shares with others, or not at all. */
static unsigned count_core_sharers(void) {
    MPI_Comm node;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int size;
    MPI_Comm_size(node, &size);
    cpu_set_t own, *all = memory_zeroed((size_t)size, sizeof own);
    if (sched_getaffinity(0, sizeof own, &own) != 0)
        memset(&own, 0xff, sizeof own);
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all, sizeof own, MPI_BYTE, node);
    MPI_Comm_free(&node);
    unsigned sharers = 0;
    for (int i = 0; i < size; i++) {
        CPU_AND(&all[i], &all[i], &own);
        sharers += CPU_COUNT(&all[i]) > 0;
    }
    free(all);
    return sharers;
}

/* Loops and their contexts mean the same only within one build, which its file's size tells well enough. */
static bool is_one_program(void) {
    struct stat about;
    int64_t size = stat("/proc/self/exe", &about) == 0 ? about.st_size : 0, own[] = {size, -size}, most[2];
    MPI_Allreduce(own, most, 2, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    return most[0] == -most[1];
}

void world_leave(void) {
    has_left = true;
    MPI_Finalize();
}

static void leave_at_exit(void) {
    if (has_left)
        return;
    if (pthread_equal(pthread_self(), joiner) && !team_own_process() && team_dismiss_workers())
        world_leave();
    else
        MPI_Abort(MPI_COMM_WORLD, STATUS_FAILURE);
}

void world_join(void) {
    static team world = {.broadcast = broadcast, .send = send_to, .receive = receive_from};
    bool allows_threads = start_mpi() >= MPI_THREAD_FUNNELED;
    int size, own;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_rank(MPI_COMM_WORLD, &own);
    world.size = (unsigned)size;
    world.own = (unsigned)own;
    team_join(&world);
    threads_share_cores(count_core_sharers());
    joiner = pthread_self();
    (void)atexit(leave_at_exit);
    const char *obstacle = !is_one_program() ? "the processes run different builds of dumpi-mpi"
                           : !allows_threads ? "this MPI does not allow a process to have threads"
                                             : NULL;
    if (obstacle && !own)
        exit(message_fail("%s", obstacle));
}
