#include "recorder/sample_lanes.h"

#include "base/pages.h"
#include "recorder/store_samples.h"
#include "support/perf_ring.h"
#include "support/tasks.h"
#include <errno.h>
#include <stdlib.h>

enum {
    MOST_LANES = 1024,
    /* Further workers get a ring only once they run, since a pool may have hundreds asleep. */
    RINGS_AT_START = 8,
    RINGS_AT_BIRTH = 32,
    LEAST_UNSEEN_SAMPLES = 4,
    KEPT_PAUSES = 1024
};

typedef enum lane_state { LANE_FREE, LANE_CLAIMED, LANE_IN_USE, LANE_LEFT } lane_state;

typedef struct sample_lane {
    _Atomic lane_state state;
    pid_t thread;
    const recording *caller; /* NULL for a worker */
    perf_ring ring;
    sample_stream stream;
    int64_t joined_ns;

    /* The sampler's: */
    bool is_known;
    bool serves_mpi;  /* a worker that was last seen in MPI's code, and not in the program's */
    bool is_counted;  /* its CPU time is accounted for, by samples or as MPI's */
    int64_t cpu_ns;   /* at the last round */
    int64_t last_ns;  /* of its last sample */
    int64_t until_ns; /* if not 0, later samples are in another lane */
    uint64_t taken;   /* samples since it was last reset */
    uint64_t last_head;
    bool was_inside; /* at that head */

    mark_queue queue;
} sample_lane;

static struct {
    sample_lane *all; /* the first is for the time of threads that had no ring */
    _Atomic uint32_t count;
    map by_thread;
    uint64_t listed; /* tasks_count_mark() when they were last listed; 0 to list them again */
    unsigned rings;
    _Atomic int failure;
    int64_t unseen_ns, process_cpu_ns;
    _Atomic uint32_t pause_count;
    _Atomic int64_t pauses[KEPT_PAUSES]; /* when one ended, or the negative of when one began */
} lanes;

/* ---- Any thread ---- */

static sample_lane *claim_lane(pid_t thread) {
    for (uint32_t number = 1; number < MOST_LANES; number++) {
        sample_lane *found = &lanes.all[number];
        lane_state expected = LANE_FREE;
        if (!atomic_compare_exchange_strong(&found->state, &expected, LANE_CLAIMED))
            continue;
        uint32_t count = 0;
        while (count <= number && !atomic_compare_exchange_strong(&lanes.count, &count, number + 1))
            ;
        found->thread = thread;
        found->joined_ns = found->last_ns = clock_wall_ns();
        found->cpu_ns = tasks_cpu_ns(thread);
        found->stream = (sample_stream){.lane = number, .is_worker = true};
        return found;
    }
    errno = ENOMEM;
    return NULL;
}

bool sample_lanes_join(recording *self) {
    sample_lane *own = self->marks.lane = claim_lane(tasks_own_id());
    if (!own) {
        POKE(lanes.failure, errno);
        return false;
    }
    own->caller = self;
    own->stream.thread = self->number;
    own->stream.is_worker = false;
    bool is_open = perf_ring_open(&own->ring, 0);
    if (is_open)
        sample_marks_begin(self, perf_ring_watch(&own->ring), &own->queue);
    else
        POKE(lanes.failure, errno);
    atomic_store(&own->state, LANE_IN_USE);
    return is_open;
}

void sample_lanes_leave(recording *self) {
    sample_lane *own = self->marks.lane;
    sample_marks_end(self);
    if (own)
        atomic_store(&own->state, LANE_LEFT);
}

void sample_lanes_abandon(recording *self) {
    sample_lane *own = self->marks.lane;
    sample_marks_end(self);
    if (own)
        perf_ring_close(&own->ring);
}

void sample_lanes_note_pause(bool is_paused) {
    int64_t now_ns = clock_wall_ns();
    POKE(lanes.pauses[atomic_fetch_add(&lanes.pause_count, 1) % KEPT_PAUSES], is_paused ? -now_ns : now_ns);
}

static bool was_paused(int64_t at_ns) {
    for (uint32_t count = PEEK(lanes.pause_count), back = 1; back <= count && back <= KEPT_PAUSES; back++) {
        int64_t change_ns = PEEK(lanes.pauses[(count - back) % KEPT_PAUSES]);
        if (change_ns && llabs(change_ns) <= at_ns)
            return change_ns < 0;
    }
    return false;
}

/* ---- Taking samples ---- */

/* In a thread that calls MPI, the marks have left only what lies between calls. */
static bool is_of_program(sample_lane *from, code_owner owner) {
    if (from->caller)
        return owner != CODE_OF_MPI;
    if (owner != CODE_OF_ANYONE)
        from->serves_mpi = owner != CODE_OF_PROGRAM;
    return !from->serves_mpi;
}

static void take_samples(sample_lane *from, uint64_t head, bool is_inside) {
    for (perf_sample sample; perf_ring_take(&from->ring, head, &sample);) {
        from->taken += sample.count;
        sample.at_ns = from->last_ns = sample.at_ns > from->last_ns ? sample.at_ns : from->last_ns;
        if (is_inside || (from->until_ns && from->last_ns > from->until_ns) || was_paused(from->last_ns))
            continue;
        const sampled_module *in = sample_code_locate(&sample);
        if (is_of_program(from, sample_code_owner(in)))
            store_samples_add(&from->stream,
                              (located_sample){in, sample.address, (uint32_t)sample.count, from->last_ns});
    }
}

/* The thread changes these freely, and take_from_caller() allows for that. */
__attribute__((no_sanitize("thread"))) static bool is_in_call(const volatile recording *caller) {
    return caller->call.in_mpi || caller->level;
}

/* Samples that are still unmarked after a whole round are of a long call, or of a long stretch between two.
 */
static void take_from_caller(sample_lane *from, bool is_last) {
    uint64_t head = perf_ring_head(&from->ring);
    bool is_inside = atomic_load(&from->state) == LANE_IN_USE && is_in_call(from->caller);
    atomic_thread_fence(memory_order_acquire);
    for (sample_mark mark; sample_marks_take(&from->queue, &mark);) {
        take_samples(from, mark.head, mark.kind != MARK_BETWEEN);
        if (mark.kind == MARK_PATH)
            store_samples_close(&from->stream, mark.path);
    }
    take_samples(from, from->last_head, from->was_inside || is_inside);
    if (is_last)
        take_samples(from, head, is_inside);
    from->last_head = head;
    from->was_inside = is_inside;
}

static void take_all(sample_lane *from, bool is_last) {
    if (from->ring.page && from->caller)
        take_from_caller(from, is_last);
    else if (from->ring.page)
        take_samples(from, perf_ring_head(&from->ring), false);
}

/* ---- Following threads ---- */

static void open_ring(sample_lane *worker) {
    if (perf_ring_open(&worker->ring, worker->thread))
        lanes.rings++;
    else if (errno != ESRCH)
        POKE(lanes.failure, errno);
    worker->is_counted = worker->ring.page || worker->serves_mpi;
}

/* Returns how many samples were left in it. */
static uint64_t release_lane(sample_lane *ended) {
    ended->taken = 0;
    take_all(ended, true);
    uint64_t left = ended->taken;
    lanes.rings -= ended->ring.page && !ended->caller;
    perf_ring_close(&ended->ring);
    store_samples_release(&ended->stream);
    if (map_get(&lanes.by_thread, (uint64_t)ended->thread) == ended)
        map_remove(&lanes.by_thread, (uint64_t)ended->thread);
    lanes.listed = 0;
    memset(&ended->thread, 0, offsetof(sample_lane, queue.marks) - offsetof(sample_lane, thread));
    atomic_store(&ended->state, LANE_FREE);
    return left;
}

static void get_to_know(sample_lane *added) {
    added->is_known = true;
    added->is_counted = added->caller || added->serves_mpi;
    map_put(&lanes.by_thread, (uint64_t)added->thread, added);
}

static sample_lane *lanes_end(void) {
    return lanes.all + atomic_load(&lanes.count);
}

static bool is_in_use(const sample_lane *asked) {
    return atomic_load(&asked->state) >= LANE_IN_USE;
}

/* A worker that calls MPI goes on in a lane of its own making. */
static void meet_callers(void) {
    for (sample_lane *each = lanes.all + 1; each < lanes_end(); each++) {
        if (!is_in_use(each) || each->is_known)
            continue;
        sample_lane *former = map_get(&lanes.by_thread, (uint64_t)each->thread);
        get_to_know(each);
        if (former && !former->caller) {
            each->cpu_ns = former->is_counted ? former->cpu_ns : each->cpu_ns;
            former->until_ns = each->joined_ns;
            release_lane(former);
        }
    }
}

typedef enum birth { BORN_BEFORE_MPI, BORN_AS_MPI_STARTED, BORN_LATER } birth;

static void add_worker(void *context, int thread) {
    birth when = *(const birth *)context;
    bool is_new = !map_get(&lanes.by_thread, (uint64_t)thread) && tasks_cpu_ns(thread) >= 0;
    sample_lane *added = is_new ? claim_lane(thread) : NULL;
    if (!added)
        return;
    added->serves_mpi = when == BORN_AS_MPI_STARTED;
    get_to_know(added);
    if (when == BORN_LATER && lanes.rings < RINGS_AT_BIRTH)
        open_ring(added);
    atomic_store(&added->state, LANE_IN_USE);
}

/* Listing the threads takes a descriptor from the program for a moment, so they are counted first. */
static void add_workers(birth when) {
    uint64_t mark = tasks_count_mark();
    if (mark != lanes.listed && tasks_each(add_worker, &when))
        lanes.listed = mark;
}

bool sample_lanes_prepare(void) {
    lanes.all = pages_map_sparse(MOST_LANES * sizeof *lanes.all);
    if (!lanes.all)
        return false;
    lanes.all->stream.is_worker = true;
    add_workers(BORN_BEFORE_MPI);
    return true;
}

void sample_lanes_begin(void) {
    sample_code_notice_unloads();
    meet_callers();
    lanes.listed = 0;
    add_workers(BORN_AS_MPI_STARTED);
    for (sample_lane *each = lanes.all + 1; each < lanes_end(); each++) {
        if (!is_in_use(each) || !each->is_known)
            continue;
        each->cpu_ns = tasks_cpu_ns(each->thread);
        if (!each->is_counted && lanes.rings < RINGS_AT_START)
            open_ring(each);
    }
    lanes.process_cpu_ns = clock_process_cpu_ns();
}

void sample_lanes_discover(void) {
    meet_callers();
    lanes.listed = 0;
    add_workers(BORN_LATER);
}

static void follow(sample_lane *known, bool is_last) {
    int64_t cpu_ns = atomic_load(&known->state) == LANE_LEFT ? -1 : tasks_cpu_ns(known->thread);
    if (cpu_ns < 0) {
        /* What it has run since the last round can no longer be asked, but its samples tell. */
        lanes.unseen_ns -= (int64_t)release_lane(known) * perf_period_ns();
        return;
    }
    int64_t used_ns = cpu_ns - known->cpu_ns;
    known->cpu_ns = cpu_ns;
    lanes.unseen_ns -= known->is_counted ? used_ns : 0;
    take_all(known, is_last);
    bool has_worked = used_ns > (known->serves_mpi ? 2 * perf_period_ns() : 0);
    if (!is_last && !known->caller && !known->ring.page && has_worked && known->thread != tasks_own_id())
        open_ring(known);
}

/* The process's time is read before the threads', so the difference is never too large. */
int sample_lanes_drain(bool is_last) {
    int64_t process_cpu_ns = clock_process_cpu_ns();
    lanes.unseen_ns += process_cpu_ns - lanes.process_cpu_ns;
    lanes.process_cpu_ns = process_cpu_ns;
    sample_code_notice_unloads();
    meet_callers();
    for (sample_lane *each = lanes.all + 1; each < lanes_end(); each++)
        if (is_in_use(each) && each->is_known)
            follow(each, is_last);
    int64_t count = lanes.unseen_ns / perf_period_ns(), now_ns = clock_wall_ns();
    if (count >= LEAST_UNSEEN_SAMPLES) {
        lanes.unseen_ns -= count * perf_period_ns();
        if (!was_paused(now_ns))
            store_samples_add(&lanes.all->stream,
                              (located_sample){.count = (uint32_t)count, .at_ns = now_ns});
    }
    if (!is_last)
        add_workers(BORN_LATER);
    return PEEK(lanes.failure);
}

void sample_lanes_stop(void) {
    for (sample_lane *each = lanes.all + 1; each < lanes_end(); each++)
        if (is_in_use(each))
            perf_ring_stop(&each->ring);
}
