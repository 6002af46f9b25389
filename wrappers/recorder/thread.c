#include "recorder/thread.h"

#include "recorder/counters.h"
#include "recorder/folding.h"
#include "recorder/gate.h"
#include "recorder/sample_lanes.h"
#include "recorder/store.h"
#include "recorder/summing.h"
#include <pthread.h>
#include <stdlib.h>

PER_THREAD thread_state this_thread = {.gate = GATE_IDLE};

static struct {
    pthread_mutex_t lock;
    pthread_key_t key;
    bool has_key;
    recording *_Atomic all;
    recording *idle;
    uint32_t started;
} threads = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* What it has buffered stays in the recording, and is written with the next flush of any thread. */
static void retire(void *ending) {
    recording *self = ending;
    gate_close_for_good();
    counters_release(self);
    sample_lanes_leave(self);
    pthread_mutex_lock(&threads.lock);
    self->next_idle = threads.idle;
    threads.idle = self;
    pthread_mutex_unlock(&threads.lock);
    this_thread = (thread_state){.gate = GATE_IDLE};
}

/* The first needs no memory: with `sync enable`, other ranks wait for this one however little it has. */
static recording *new_recording(void) {
    static recording first;
    recording *self = thread_first() ? calloc(1, sizeof *self) : &first;
    if (!self)
        return NULL;
    path_cache_start(&self->paths);
    sample_marks_end(self);
    self->next = atomic_load(&threads.all);
    self->ordinal = self->next ? self->next->ordinal + 1 : 0;
    if (self->ordinal == 1)
        request_table_share(&self->next->requests);
    atomic_store(&threads.all, self);
    return self;
}

recording *thread_adopt(void) {
    pthread_mutex_lock(&threads.lock);
    if (!threads.has_key)
        threads.has_key = pthread_key_create(&threads.key, retire) == 0;
    recording *self = threads.idle ? threads.idle : new_recording();
    if (self) {
        threads.idle = self->next_idle;
        self->number = threads.started++;
        self->generation = GATE_IDLE;
        self->clock.others_cpu_ns = 0;
        folding_begin_thread(self);
        summing_begin_thread(self);
        if (threads.has_key)
            pthread_setspecific(threads.key, self);
    }
    pthread_mutex_unlock(&threads.lock);
    if (!self)
        store_note_loss("a thread's calls were left out for lack of memory");
    return this_thread.self = self;
}

recording *thread_first(void) {
    return atomic_load(&threads.all);
}

recording *thread_ledger(void) {
    static recording ledger;
    return &ledger;
}

void thread_after_fork(void) {
    pthread_mutex_init(&threads.lock, NULL);
    for (recording *each = thread_first(); each; each = each->next)
        request_table_after_fork(&each->requests);
}
