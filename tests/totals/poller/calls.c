/* Makes the calls that the ledger counts. */
#include "poller.h"

#include "../scripted_mpi.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The tests know these sizes. */
enum { ISEND_BYTES = 24, SENDRECV_BYTES = 40 };

static _Thread_local struct {
    actor *self;
    ledger_row *row;
    duration inside;
    bool finds_nothing;
} current;

static void be_killed_in(long microseconds) {
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec when = {.it_value = {microseconds / 1000000, microseconds % 1000000 * 1000 + 1}};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &when, NULL) != 0)
        abort();
}

static void pass_inside(void) {
    actor *self = current.self;
    current.row->entered++;
    if (self->stalls) {
        turn_leave(self);
        kept->stalled_threads++;
        for (;;)
            pause();
    }
    clock_pass(self, current.inside);
    current.row->left++;
}

static void add_current(ledger_sums *sums) {
    sums->count++;
    sums->empty_polls += current.finds_nothing;
    sums->time_ns += current.inside.wall_ns;
    sums->cpu_ns += current.inside.cpu_ns;
}

static void begin(actor *self, function called, duration inside, bool finds_nothing) {
    if (++self->calls == chosen.kill_calls && self->number == 0)
        be_killed_in(chosen.kill_microseconds);
    current.self = self;
    current.row = &self->rows[called];
    current.inside = inside;
    current.finds_nothing = finds_nothing;
    add_current(&current.row->begun);
    scripted_mpi_cue((cue){finds_nothing, pass_inside});
}

static void end(void) {
    scripted_mpi_cue((cue){0});
    add_current(&current.row->returned);
}

__attribute__((noinline)) static void poll_once(actor *self, const poll_plan *plan) {
    MPI_Request copies[LONGEST_ARRAY], *own = &self->requests[plan->subject];
    MPI_Request *requests = plan->is_copied ? memcpy(copies, own, sizeof copies) : own;
    MPI_Status statuses[LONGEST_ARRAY];
    int found, indices[LONGEST_ARRAY],
        count = plan->subject == NOTHING ? 2 : LONGEST_ARRAY - plan->subject % 3;
    int tag = plan->subject == AWAITED ? ROUND_TAG : FIRST_IDLE_TAG + plan->subject;
    int source = plan->subject == NOTHING ? MPI_PROC_NULL : self->source;
    switch (plan->function) {
    case FN_Test:
        MPI_Test(requests, &found, statuses);
        break;
    case FN_Testany:
        MPI_Testany(count, requests, indices, &found, MPI_STATUS_IGNORE);
        break;
    case FN_Testall:
        MPI_Testall(count, requests, &found, statuses);
        break;
    case FN_Testsome:
        MPI_Testsome(count, requests, &found, indices, statuses);
        break;
    case FN_Request_get_status:
        MPI_Request_get_status(*requests, &found, statuses);
        break;
    case FN_Iprobe:
        MPI_Iprobe(source, tag, self->comm, &found, statuses);
        break;
    case FN_Improbe:
        MPI_Improbe(source, tag, self->comm, &found, &self->message, MPI_STATUS_IGNORE);
        break;
    default:
        MPI_Win_test(self->window, &found);
    }
    *own = *requests;
}

/* Routes 2k and 2k + 1 have the same depth, and differ in one return address. */
__attribute__((noinline)) static void descend(actor *self, const poll_plan *plan, int route) {
    static _Thread_local volatile int ways[3];
    if (route == 0) {
        poll_once(self, plan);
        ways[0]++;
    } else if (route % 2) {
        descend(self, plan, route / 2);
        ways[1]++;
    } else {
        descend(self, plan, route / 2);
        ways[2]++;
    }
}

void call_poll(actor *self, poll_plan plan, duration inside, bool finds_nothing) {
    begin(self, plan.function, inside, finds_nothing);
    descend(self, &plan, plan.route);
    end();
}

void call_other(actor *self, function called, MPI_Request *request) {
    static const char outgoing[ISEND_BYTES];
    char exchanged[SENDRECV_BYTES] = {0};
    int64_t inside_ns = 20 + draw(self, 60);
    int size;
    begin(self, called, (duration){inside_ns, inside_ns}, false);
    if (called == FN_Wtime)
        MPI_Wtime();
    else if (called == FN_Comm_size)
        MPI_Comm_size(self->comm, &size);
    else if (called == FN_Isend)
        MPI_Isend(outgoing, ISEND_BYTES, MPI_BYTE, self->destination, ROUND_TAG, self->comm, request);
    else if (called == FN_Wait)
        MPI_Wait(request, MPI_STATUS_IGNORE);
    else
        MPI_Sendrecv_replace(exchanged, SENDRECV_BYTES, MPI_BYTE, 0, self->number, 0, self->number,
                             MPI_COMM_SELF, MPI_STATUS_IGNORE);
    end();
}
