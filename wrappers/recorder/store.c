/* The life of the trace's files: opened, flushed to, finished, and perhaps opened again. */
#include "recorder/store_private.h"

#include "config/settings.h"
#include "container/finish.h"
#include "recorder/filter.h"
#include "recorder/gate.h"
#include "recorder/object_hooks.h"
#include "support/notice.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

store_state store = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool store_is_off(void) {
    return PEEK(store.phase) == STORE_OFF;
}

bool store_lock(void) {
    if (store_is_off() || PEEK(store.holder) == &this_thread)
        return false;
    int program_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&store.lock);
    POKE(store.holder, &this_thread);
    store.holder_errno = program_errno;
    store.holder_cancel_state = cancel_state;
    return true;
}

void store_unlock(void) {
    int program_errno = store.holder_errno, cancel_state = store.holder_cancel_state;
    POKE(store.holder, NULL);
    pthread_mutex_unlock(&store.lock);
    pthread_setcancelstate(cancel_state, NULL);
    errno = program_errno;
}

static void enter_phase(store_phase phase) {
    POKE(store.phase, phase);
    gate_renew();
}

void store_give_up(void) {
    if (store.has_given_up)
        return;
    char reason[LIVE_TROUBLE_SIZE];
    snprintf(reason, sizeof reason, "%s%srecording stopped after %" PRIu64 " calls: %s",
             store.losses.length ? (char *)store.losses.bytes : "", store.losses.length ? "; " : "",
             store.log.calls, strerror(errno));
    notice_say("cannot write %s/%s: %s. The job goes on, and the trace keeps its first %" PRIu64 " calls.",
               store.files.directory, store.files.trace_name, strerror(errno), store.log.calls);
    store.has_given_up = true;
    if (PEEK(store.phase) == STORE_OPEN && trace_files_verify(&store.files)) {
        store.log.live_fd = store.files.live.fd;
        journal_give_up(&store.log, reason);
    }
    filter_pause(PAUSED_FOR_GOOD, true);
}

static bool verify_files(void) {
    if (!trace_files_verify(&store.files))
        return false;
    store.log.trace_fd = store.files.trace.fd;
    store.log.live_fd = store.files.live.fd;
    journal_mark_running(store.log.live_fd);
    return true;
}

static bool resume(void) {
    int old = store.files.live.fd, draft = trace_files_draft_live(&store.files);
    if (draft < 0 || !trace_files_settle_draft(&store.files, draft, journal_resume(&store.log, draft)))
        return false;
    close(old);
    store.home++;
    enter_phase(STORE_OPEN);
    return true;
}

bool store_is_writable(void) {
    store_phase phase = PEEK(store.phase);
    if (store.has_given_up || phase == STORE_WAITING || phase == STORE_OFF)
        return false;
    if (!verify_files() || (phase == STORE_FINISHED && !resume()))
        store_give_up();
    return !store.has_given_up;
}

/* Returns how many have something to flush. */
static size_t gather_lanes(stamp cutoff) {
    buffer_clear(&store.lanes);
    for (const recording *each = thread_first(); each; each = each->next) {
        stage_header *header = each->mappings[MAPPING_HEADER].start;
        lane pending = header ? lane_of(&header->status, header->status.memory, cutoff) : (lane){0};
        if (pending.next < pending.end)
            buffer_append(&store.lanes, &pending, sizeof pending);
    }
    return store.lanes.length / sizeof(lane);
}

static bool write_checkpoint(void) {
    buffer_clear(&store.checkpoint);
    checkpoint_collect(&store.checkpoint);
    errno = ENOMEM;
    return !store.checkpoint.failed && journal_checkpoint(&store.log, &store.checkpoint);
}

/* The cutoff is a time before any lane is looked at. So if a call is flushed, then so is every call of
 * another thread that it could have depended on. */
bool store_flush(const recording *self) {
    if (!store_is_writable())
        return false;
    stamp cutoff = self ? self->clock.latest : stamp_of(clock_wall_ns() + 1000, clocks.wall_bias);
    size_t count = gather_lanes(cutoff);
    errno = ENOMEM;
    if (store.lanes.failed || !journal_flush(&store.log, (lane *)(void *)store.lanes.bytes, count) ||
        (journal_wants_checkpoint(&store.log) && !write_checkpoint()))
        store_give_up();
    if (configured.debug & DEBUG_TRACEIO)
        notice_say("%s has %" PRIu64 " calls in %" PRIu64 " chunks", store.files.trace_name, store.log.calls,
                   store.log.chunks);
    return !store.has_given_up;
}

void store_choose_format(void) {
    dumpi_error err;
    if (configured.packs && journal_open_packer(&store.packed, &err) != DUMPI_OK)
        notice_hold("%s. The trace is written in the classic format.", err.message);
}

bool store_open(trace_files *files, const prologue *head) {
    bool locked = store_lock();
    bool begun = locked && journal_begin(&store.log, files->trace.fd, files->live.fd, head,
                                         configured.keep_bytes, store.packed);
    int cause = errno;
    if (begun) {
        store.files = *files;
        store.home = 1;
        enter_phase(STORE_OPEN);
        store_write_waiting_facts();
        store_flush(NULL);
    } else {
        trace_files_discard(files);
    }
    if (locked)
        store_unlock();
    errno = cause;
    return begun;
}

void store_go_without(void) {
    if (!store_lock())
        return;
    store.has_given_up = true;
    filter_pause(PAUSED_FOR_GOOD, true);
    store_unlock();
}

void store_turn_off(void) {
    if (!store_lock())
        return;
    enter_phase(STORE_OFF);
    store_unlock();
}

static uint64_t *sum_counts(void) {
    uint64_t *called = malloc(sizeof store.former_counts);
    if (!called)
        return NULL;
    memcpy(called, store.former_counts, sizeof store.former_counts);
    for (const recording *each = thread_first(); each; each = each->next) {
        stage_header *header = each->mappings[MAPPING_HEADER].start;
        for (unsigned label = 0; header && label < DUMPI_LABEL_LIMIT; label++)
            called[label] += PEEK(header->called[label]);
    }
    return called;
}

uint64_t *store_call_counts(void) {
    if (!store_lock())
        return NULL;
    uint64_t *called = sum_counts();
    store_unlock();
    return called;
}

static void finish(bool with_unreturned) {
    store_phase phase = PEEK(store.phase);
    if (phase != STORE_OPEN && !(phase == STORE_FINISHED && gather_lanes(INT64_MAX) > 0))
        return;
    store_flush(NULL);
    if (PEEK(store.phase) != STORE_OPEN)
        return;
    /* From here on other threads wait at the gate, so that the file is not behind when it is finished. */
    enter_phase(STORE_FINISHED);
    uint64_t *called = sum_counts();
    dumpi_error err = {.message = "its files were closed or replaced"};
    finish_options options = {store.ending ? store.ending : "exit", with_unreturned, called};
    if (!verify_files() || finish_trace(store.log.trace_fd, store.log.live_fd, &options, &err) != DUMPI_OK)
        NOTICE_ONCE("cannot finish %s/%s: %s. 'dumpi recover' can do that later.", store.files.directory,
                    store.files.trace_name, err.message);
    else
        trace_files_remove_live(&store.files);
    free(called);
}

void store_finish(const char *ending) {
    if (!store_lock())
        return;
    store.ending = ending;
    finish(false);
    store_unlock();
}

void store_end(const char *ending) {
    if (!store_lock())
        return;
    store.ending = ending ? ending : store.ending;
    store.ender = &this_thread;
    finish(true);
    store_unlock();
}

/* A child that is forked before MPI has started may be the one that starts it, so that one goes on. */
void store_after_fork(void) {
    pthread_mutex_init(&store.lock, NULL);
    POKE(store.holder, NULL);
    if (PEEK(store.phase) == STORE_WAITING || store_is_off())
        return;
    enter_phase(STORE_OFF);
    trace_files_close(&store.files);
    const recording *self = this_thread.self;
    if (self && (self->level || gate_is_busy(this_thread.gate)))
        store_detach_memory(self);
}
