#include "poller.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* A rank that is not the late one waits so much longer, by when the message has surely been sent. */
enum { MARGIN_NS = 100000, NS_PER_POLL = 2000, LAST_SPIN = 3000, INBOX_BYTES = 64 };

options chosen = {.polls = 20000, .threads = 1};
ledger *kept;

static actor actors[MOST_THREADS];
static char inboxes[MOST_THREADS][2][INBOX_BYTES];
static int rank, size;
static long rounds;

static bool is_probe(function poll) {
    return poll == FN_Iprobe || poll == FN_Improbe;
}

static void post_receive(actor *self) {
    MPI_Irecv(inboxes[self->number][0], INBOX_BYTES, MPI_BYTE, self->source, ROUND_TAG, self->comm,
              &self->requests[AWAITED]);
}

/* The poll that succeeds has the path and the arguments of those that have just failed. */
static void await_message(actor *self, poll_plan plan) {
    for (int64_t failures = draw(self, chosen.polls ? 40 : 2); failures >= 0; failures--) {
        clock_pass(self, (duration){60, 60});
        call_poll(self, plan, (duration){45, 45}, failures > 0);
    }
    if (plan.function == FN_Iprobe)
        post_receive(self);
    if (plan.function == FN_Improbe)
        MPI_Imrecv(inboxes[self->number][0], INBOX_BYTES, MPI_BYTE, &self->message, &self->requests[AWAITED]);
    if (plan.function == FN_Win_test)
        MPI_Win_post(MPI_GROUP_EMPTY, 0, self->window);
    if (self->requests[AWAITED] != MPI_REQUEST_NULL)
        call_other(self, FN_Wait, &self->requests[AWAITED]);
}

/* Returns when the round ends, which is the same on all ranks. */
static int64_t play_round(actor *self, int64_t start_ns) {
    int64_t due_ns = start_ns + draw_from(&self->shared_state, 1 + chosen.polls * NS_PER_POLL);
    bool is_late = draw_from(&self->shared_state, size) == rank;
    poll_plan plan = {.function = (function)draw(self, POLL_FUNCTIONS), .subject = AWAITED};
    plan.route = (int)draw(self, 4);
    /* MPICH 4.0 can miss a message in a probe on a communicator of one rank. */
    if (size == 1 && is_probe(plan.function))
        plan.function = FN_Test;
    MPI_Request sent;
    if (!is_probe(plan.function))
        post_receive(self);
    if (!is_late)
        call_other(self, FN_Isend, &sent);
    self->deadline_ns = due_ns + (is_late ? 0 : MARGIN_NS);
    self->polls_left = draw(self, 1 + chosen.polls);
    play_scenes(self, plan);
    if (is_late)
        call_other(self, FN_Isend, &sent);
    await_message(self, plan);
    call_other(self, FN_Wait, &sent);
    return due_ns + 2 * MARGIN_NS;
}

static void *play(void *argument) {
    actor *self = argument;
    turn_await(self);
    for (int64_t round = 0, start_ns = 0; round < rounds; round++)
        start_ns = play_round(self, start_ns);
    /* Leaves a fold open. */
    poll_plan last = {.function = FN_Test, .subject = FIRST_IDLE};
    spin(self, last, LAST_SPIN);
    self->stalls = chosen.stalls;
    spin(self, last, 1);
    turn_leave(self);
    return NULL;
}

static void prepare(actor *self, int number, uint64_t seed) {
    *self = (actor){.number = number,
                    .source = (rank + size - 1) % size,
                    .destination = (rank + 1) % size,
                    .own_state = (seed * 64 + (uint64_t)(rank * MOST_THREADS + number)) * 0x9e3779b97f4a7c15,
                    .shared_state = (seed * MOST_THREADS + (uint64_t)number) * 0xbf58476d1ce4e5b9,
                    .rows = kept->rows[number]};
    MPI_Comm_dup(MPI_COMM_WORLD, &self->comm);
    MPI_Win_allocate(8, 1, MPI_INFO_NULL, self->comm, &(void *){NULL}, &self->window);
    MPI_Win_post(MPI_GROUP_EMPTY, 0, self->window);
    for (int i = 0; i < REQUESTS; i++) {
        self->requests[i] = MPI_REQUEST_NULL;
        if (i >= FIRST_IDLE)
            MPI_Irecv(inboxes[number][1], 0, MPI_BYTE, self->source, FIRST_IDLE_TAG + i, self->comm,
                      &self->requests[i]);
    }
}

static void clean_up(actor *self) {
    enum { COUNT = REQUESTS - FIRST_IDLE };
    MPI_Status statuses[COUNT];
    for (int i = 0; i < COUNT; i++)
        MPI_Cancel(&self->requests[FIRST_IDLE + i]);
    MPI_Waitall(COUNT, &self->requests[FIRST_IDLE], statuses);
    MPI_Win_wait(self->window);
    MPI_Win_free(&self->window);
    MPI_Comm_free(&self->comm);
}

static bool read_options(int argc, char **argv) {
    for (int option; (option = getopt(argc, argv, "p:t:csk:u:")) != -1;) {
        long *value = option == 'p'   ? &chosen.polls
                      : option == 't' ? &chosen.threads
                      : option == 'k' ? &chosen.kill_calls
                      : option == 'u' ? &chosen.kill_microseconds
                                      : NULL;
        if (option == '?')
            return false;
        if (value)
            *value = strtol(optarg, NULL, 10);
        chosen.is_scripted |= option == 'c';
        chosen.stalls |= option == 's';
    }
    return argc == optind + 2 && chosen.threads >= 1 && chosen.threads <= MOST_THREADS;
}

static bool open_ledger(void) {
    char name[32];
    snprintf(name, sizeof name, "ledger.%d", rank);
    int fd = open(name, O_RDWR | O_CREAT | O_TRUNC, 0600);
    if (fd < 0 || ftruncate(fd, sizeof *kept) != 0 ||
        (kept = mmap(NULL, sizeof *kept, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)) == MAP_FAILED)
        return false;
    kept->pid = getpid();
    return true;
}

int main(int argc, char **argv) {
    if (!read_options(argc, argv))
        return 2;
    uint64_t seed = strtoull(argv[optind], NULL, 10);
    rounds = strtol(argv[optind + 1], NULL, 10);
    int threads = (int)chosen.threads, provided;
    MPI_Group world;
    MPI_Init_thread(NULL, NULL, threads > 1 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    /* The ledger is to have every MPI_Comm_size. */
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_size(world, &size);
    if (!open_ledger())
        return MPI_Abort(MPI_COMM_WORLD, 2);
    for (int i = 0; i < threads; i++)
        prepare(&actors[i], i, seed);
    turns_start();
    pthread_t others[MOST_THREADS] = {0};
    for (int i = 1; i < threads; i++)
        if (pthread_create(&others[i], NULL, play, &actors[i]) != 0)
            return MPI_Abort(MPI_COMM_WORLD, 2);
    play(&actors[0]);
    for (int i = 1; i < threads; i++)
        pthread_join(others[i], NULL);
    for (int i = 0; i < threads; i++)
        clean_up(&actors[i]);
    /* The tracer also notes how long it really waited for a core. Beside this sleep, that is never much. */
    clock_pass(&actors[0], (duration){INT64_C(1000000000000), 0});
    return MPI_Finalize();
}
