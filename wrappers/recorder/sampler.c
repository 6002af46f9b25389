#include "recorder/sampler.h"

#include "container/format.h"
#include "recorder/filter.h"
#include "recorder/gate.h"
#include "recorder/sample_lanes.h"
#include "recorder/store.h"
#include "recorder/store_samples.h"
#include "support/helper_thread.h"
#include "support/perf_ring.h"
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { ROUND_NS = 50000000, ROUNDS_PER_WRITE = 4, SEARCHES_PER_ROUND = 16, PATIENCE_SECONDS = 2 };

static struct {
    pthread_mutex_t lock; /* held during a round */
    atomic_bool is_running;
    int failure;
    /* Wakes the sampler when the thread that started MPI makes another. The program may close the descriptor.
     */
    perf_ring births;
    int births_fd;
    uint64_t births_id;
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER, .births_fd = -1};

static PER_THREAD bool has_lock_for_fork;

/* A signal handler may have interrupted something that the round is waiting for. */
static bool lock_patiently(void) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    return pthread_mutex_timedlock(&sampler.lock, &deadline) == 0;
}

static void close_births(void) {
    if (sampler.births_fd >= 0 && perf_event_id(sampler.births_fd) == sampler.births_id)
        close(sampler.births_fd);
    sampler.births_fd = -1;
}

static void drain(bool is_last) {
    int failure = sample_lanes_drain(is_last);
    if (failure && !sampler.failure)
        store_property(PROPERTY_SAMPLING_LACKS, "some threads: %s", perf_failure_text(failure));
    sampler.failure = failure;
}

static void end_sampling(void) {
    atomic_store(&sampler.is_running, false);
    drain(true);
    store_samples_flush();
    sample_lanes_stop();
    close_births();
    perf_ring_close(&sampler.births);
}

/* Returns whether `fd` has woken it. */
static bool sleep_until(int64_t due_ns, int fd) {
    int64_t left_ns = due_ns - clock_wall_ns();
    struct pollfd births = {fd, POLLIN, 0};
    return left_ns > 0 && ppoll(&births, fd >= 0, &(struct timespec){.tv_nsec = left_ns}, NULL) > 0;
}

/* A descriptor that wakes it for nothing is no longer the event's, or that event's thread has ended. */
static void answer_births(void) {
    static bool was_empty;
    bool is_empty = !perf_ring_empty(&sampler.births);
    if (is_empty && was_empty)
        close_births();
    was_empty = is_empty;
    sample_lanes_discover();
}

static void *keep_sampling(void *unused) {
    /* It stores totals in the .live file. */
    sigset_t bus;
    sigemptyset(&bus);
    sigaddset(&bus, SIGBUS);
    pthread_sigmask(SIG_UNBLOCK, &bus, NULL);
    int64_t due_ns = clock_wall_ns() + ROUND_NS;
    unsigned rounds = 0, searches = 0;
    for (pthread_mutex_lock(&sampler.lock); atomic_load(&sampler.is_running);) {
        int fd = searches < SEARCHES_PER_ROUND ? sampler.births_fd : -1;
        pthread_mutex_unlock(&sampler.lock);
        bool has_births = sleep_until(due_ns, fd);
        pthread_mutex_lock(&sampler.lock);
        if (!atomic_load(&sampler.is_running))
            break;
        if (store_is_off() || PEEK(filter.pauses) & PAUSED_FOR_GOOD) {
            end_sampling();
        } else if (has_births) {
            answer_births();
            searches++;
        } else {
            drain(false);
            if (++rounds % ROUNDS_PER_WRITE == 0)
                store_samples_flush();
            searches = 0;
            due_ns = clock_wall_ns() + ROUND_NS;
        }
    }
    pthread_mutex_unlock(&sampler.lock);
    return unused;
}

/* A round holds the dynamic linker's lock at times, and a child would have that for good. */
static void lock_for_fork(void) {
    has_lock_for_fork = atomic_load(&sampler.is_running) && lock_patiently();
}

static void unlock_after_fork(void) {
    if (has_lock_for_fork)
        pthread_mutex_unlock(&sampler.lock);
}

bool sampler_prepare(void) {
    return perf_is_allowed() && sample_lanes_prepare();
}

bool sampler_start(recording *self) {
    pthread_mutex_lock(&sampler.lock);
    bool is_running = sample_lanes_join(self) && helper_thread_start(keep_sampling);
    int cause = errno;
    if (is_running) {
        sampler.births_fd = trace_files_move_aside(perf_ring_open_births(&sampler.births));
        sampler.births_id = perf_event_id(sampler.births_fd);
        store_samples_begin();
        sample_lanes_begin();
        pthread_atfork(lock_for_fork, unlock_after_fork, NULL);
        atomic_store(&sampler.is_running, true);
        gate_renew();
    } else {
        sample_lanes_abandon(self);
    }
    pthread_mutex_unlock(&sampler.lock);
    errno = cause;
    return is_running;
}

void sampler_admit(recording *self) {
    if (atomic_load(&sampler.is_running) && !self->marks.lane)
        sample_lanes_join(self);
}

static void between_rounds(void (*step)(void)) {
    int program_errno = errno, cancel_state;
    if (!atomic_load(&sampler.is_running))
        return;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (lock_patiently()) {
        if (atomic_load(&sampler.is_running))
            step();
        pthread_mutex_unlock(&sampler.lock);
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = program_errno;
}

void sampler_stop(void) {
    between_rounds(end_sampling);
}

static void suspend(void) {
    drain(true);
    store_samples_flush();
    sample_lanes_note_pause(true);
}

void sampler_suspend(void) {
    between_rounds(suspend);
}

void sampler_resume(void) {
    if (atomic_load(&sampler.is_running))
        sample_lanes_note_pause(PEEK(filter.pauses) != 0);
}

void sampler_after_fork(void) {
    if (atomic_exchange(&sampler.is_running, false))
        close_births();
    for (recording *each = thread_first(); each; each = each->next)
        sample_marks_end(each);
}
