/* poller [OPTION...] SEED ROUNDS is an MPI program that polls in ways that the seed chooses. In each round
 * every thread polls until a message from the previous rank is due. Every run makes the same calls.
 *
 *   -p POLLS    the most failed polls in a round (20000)
 *   -t THREADS  for a job of one rank
 *   -c          The tracer sees only a clock that the program advances, and the threads take turns. With
 *               `walltime exact` and `cputime exact` every run then has the same times too.
 *   -s          At the end each thread polls for a message that nobody sends, and stalls inside a poll.
 *   -k CALLS    SIGKILL comes once the main thread has made so many calls,
 *   -u MICROS   and so many more microseconds have passed. */
#ifndef DUMPI_TESTS_POLLER_H
#define DUMPI_TESTS_POLLER_H

#include "../ledger.h"

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

/* A thread's requests: the round's receive, two null ones, and receives that nothing matches. */
enum { AWAITED, NOTHING, FIRST_IDLE = 3, IDLE_REQUESTS = 600, LONGEST_ARRAY = 3 };
enum { REQUESTS = FIRST_IDLE + IDLE_REQUESTS + LONGEST_ARRAY };
enum { ROUND_TAG = 1, FIRST_IDLE_TAG = 100, ROUTES = 24 };

typedef struct duration {
    int64_t wall_ns, cpu_ns;
} duration;

typedef struct actor {
    int number, source, destination;
    bool stalls;                      /* inside its next call */
    uint64_t own_state, shared_state; /* the latter is the same on all ranks */
    int64_t now_ns, deadline_ns;      /* by the sum of its own durations */
    int64_t calls, polls_left;
    MPI_Comm comm;
    MPI_Win window;
    MPI_Message message;
    MPI_Request requests[REQUESTS];
    ledger_row *rows;
} actor;

/* The subject is a place in `requests`, or stands for a tag. Each route is another call path. */
typedef struct poll_plan {
    function function;
    int subject, route;
    bool is_copied; /* the requests are passed in one place, whichever they are */
} poll_plan;

typedef struct options {
    long polls, threads, kill_calls, kill_microseconds;
    bool is_scripted, stalls;
} options;

extern options chosen;
extern ledger *kept;

/* A number below `limit`. */
static inline int64_t draw_from(uint64_t *state, int64_t limit) {
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int64_t)((*state >> 24) % (uint64_t)limit);
}

static inline int64_t draw(actor *self, int64_t limit) {
    return draw_from(&self->own_state, limit);
}

/* clock.c */
void clock_pass(actor *self, duration time);

/* turns.c. All do nothing unless the clock is scripted. */
void turns_start(void);
void turn_await(const actor *self);
void turn_pass(actor *self);
void turn_leave(actor *self);

/* calls.c */
void call_poll(actor *self, poll_plan plan, duration inside, bool finds_nothing);
/* Any function of the ledger that is no poll. `request` is for those that take one. */
void call_other(actor *self, function called, MPI_Request *request);

/* scenes.c: failed polls and other calls, up to the thread's deadline. The last are of `last`. */
void play_scenes(actor *self, poll_plan last);
void spin(actor *self, poll_plan plan, int64_t count);

#endif
