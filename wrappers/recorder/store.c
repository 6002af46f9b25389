/* The life of the trace's files: opened, flushed to, finished, and perhaps opened again. */
#include "recorder/store_private.h"

#include "base/error.h"
#include "base/file.h"
#include "config/settings.h"
#include "container/finish.h"
#include "recorder/bus_error.h"
#include "recorder/filter.h"
#include "recorder/folding.h"
#include "recorder/gate.h"
#include "recorder/tracker.h"
#include "support/notice.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SECONDS_BETWEEN_NAME_CHECKS = 60 };

store_state store;

/* Of a thread that has the lock. */
static PER_THREAD struct {
    int program_errno, cancel_state;
    volatile bool may_be_left;
} visit;

bool store_is_off(void) {
    return PEEK(store.phase) == STORE_OFF;
}

bool store_keeps_records(void) {
    return !(store.mode & MODE_NO_RECORDS);
}

bool store_lock_for(bool may_be_left) {
    if (store_is_off() || lock_is_mine(&store.lock))
        return false;
    visit.program_errno = errno;
    visit.may_be_left = may_be_left;
    bus_error_unblock();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &visit.cancel_state);
    lock_take(&store.lock);
    return true;
}

void store_forbid_leaving(void) {
    visit.may_be_left = false;
}

void store_unlock(void) {
    lock_release(&store.lock);
    pthread_setcancelstate(visit.cancel_state, NULL);
    errno = visit.program_errno;
}

static void enter_phase(store_phase phase) {
    POKE(store.phase, phase);
    gate_renew();
}

static void stop_recording(void) {
    store.has_given_up = true;
    filter_pause(PAUSED_FOR_GOOD, true);
}

static void use_descriptors(void) {
    store.log.trace_fd = store.files.trace.fd;
    store.log.live_fd = store.files.live.fd;
}

static bool verify_files(void) {
    if (trace_files_are_open(&store.files))
        return true;
    bool regained = trace_files_regain(&store.files);
    use_descriptors();
    return regained && journal_take_over(&store.log);
}

static void note_trouble(const char *what, const char *cause) {
    char reason[LIVE_TROUBLE_SIZE];
    snprintf(reason, sizeof reason, "%s%s%s: %s", store.losses.length ? (char *)store.losses.bytes : "",
             store.losses.length ? "; " : "", what, cause);
    if (verify_files())
        journal_give_up(&store.log, reason);
}

static void note_end_of_records(const char *cause) {
    char what[64];
    snprintf(what, sizeof what, "recording stopped after %" PRIu64 " calls", store.log.at.calls);
    note_trouble(what, cause);
}

void store_give_up(const char *cause) {
    if (store.has_given_up)
        return;
    if (PEEK(store.phase) == STORE_FINISHED)
        notice_say("cannot write %s/%s: %s. The job goes on, and the trace lacks the calls after MPI's end.",
                   store.files.directory, store.files.trace_name, cause);
    else if (!store.mode)
        notice_say("cannot write %s/%s: %s. The job goes on, and the trace keeps its first %" PRIu64
                   " calls.",
                   store.files.directory, store.files.trace_name, cause, store.log.at.calls);
    else if (!store.drops_records)
        notice_say("cannot write %s/%s: %s. The job goes on, and later calls are only counted.",
                   store.files.directory, store.files.trace_name, cause);
    note_end_of_records(cause);
    stop_recording();
}

/* The disk has filled although room was asked for, so what the threads hold is lost. */
static void drop_records(const char *cause) {
    store.drops_records = true;
    note_end_of_records(cause);
    store_go_on_as_profile(cause);
}

void store_let_go(void) {
    if (!lock_is_mine(&store.lock))
        return;
    if (!visit.may_be_left || !journal_mend(&store.log))
        store_give_up("a signal handler has interrupted the tracer, and has not returned");
    store_unlock();
}

/* What is left of the .live file would pass for all of it. Without it, readers see a trace that was cut
 * short. */
static void abandon_live_file(uint64_t sound_length) {
    notice_say("%s/%s was truncated. The job goes on; 'dumpi recover' salvages the calls before this.",
               store.files.directory, store.files.live_name);
    if (trace_files_regain(&store.files) && ftruncate(store.files.trace.fd, (off_t)sound_length) == 0)
        trace_files_remove_live(&store.files);
    stop_recording();
    enter_phase(STORE_OFF);
}

/* Goes on in a copy of the .live file. */
static bool resume(void) {
    store_forbid_leaving();
    int old = store.files.live.fd,
        draft = trace_files_regain(&store.files) ? trace_files_draft_live(&store.files) : -1;
    bool resumed =
        draft >= 0 && trace_files_settle_draft(&store.files, draft, journal_resume(&store.log, draft));
    use_descriptors();
    if (!resumed)
        return false;
    close(old);
    store.home++;
    enter_phase(STORE_OPEN);
    return true;
}

/* The open descriptors still lead to all that was written. */
static void restore_if_deleted(void) {
    store.names_checked_ns = clock_wall_ns();
    if (!trace_files_are_deleted(&store.files))
        return;
    store_forbid_leaving();
    if (trace_files_restore(&store.files, journal_stored_end(&store.log)) && resume()) {
        notice_say("%s/%s was deleted while the job ran, and is written again", store.files.directory,
                   store.files.trace_name);
        return;
    }
    notice_say(
        "%s/%s was deleted while the job ran, and cannot be written again: %s. The job goes on untraced.",
        store.files.directory, store.files.trace_name, strerror(errno));
    stop_recording();
    enter_phase(STORE_OFF);
}

bool store_is_writable(void) {
    store_phase phase = PEEK(store.phase);
    if (phase == STORE_WAITING || phase == STORE_OFF)
        return false;
    if (bus_error_seen() == BUS_ERROR_LOST && phase != STORE_FINISHED)
        abandon_live_file(journal_stored_end(&store.log));
    else if (!store.has_given_up && (!verify_files() || (phase == STORE_FINISHED && !resume())))
        store_give_up(strerror(errno));
    return !store.has_given_up;
}

/* False if a stage is not as its thread has left it. */
static bool gather_lanes(stamp cutoff) {
    buffer_clear(&store.lanes);
    for (recording *each = thread_first(); each && !store.drops_records; each = each->next) {
        stage_status seen;
        if (!each->staged.header)
            continue;
        if (!stage_read_status(&each->staged, &seen))
            return false;
        folding_claim(each, &seen);
        lane pending = lane_of(&seen, seen.memory, cutoff);
        pending.status = &each->staged.header->status;
        if (pending.next < pending.end)
            buffer_append(&store.lanes, &pending, sizeof pending);
    }
    return true;
}

static bool write_checkpoint(void) {
    buffer_clear(&store.checkpoint);
    tracker->write_checkpoint(&store.checkpoint);
    errno = ENOMEM;
    return !store.checkpoint.failed && journal_checkpoint(&store.log, &store.checkpoint);
}

/* The cutoff is a time before any lane is looked at. So if a call is flushed, then so is every call of
 * another thread that it could have depended on. */
bool store_flush(const recording *self) {
    store_write_waiting_paths();
    if (!store_is_writable() || store_is_early())
        return false;
    bus_error_renew();
    int64_t now_ns = clock_wall_ns();
    uint64_t sound_length = journal_stored_end(&store.log);
    bool is_intact = gather_lanes(self ? self->clock.latest : stamp_of(now_ns + 1000, clocks.wall_bias));
    errno = ENOMEM;
    bool written =
        is_intact && !store.lanes.failed &&
        journal_flush(&store.log, (lane *)(void *)store.lanes.bytes, store.lanes.length / sizeof(lane)) &&
        (store.drops_records || !journal_wants_checkpoint(&store.log) || write_checkpoint());
    if (!is_intact || bus_error_seen() == BUS_ERROR_LOST)
        abandon_live_file(sound_length);
    else if (!written && file_lacks_room(errno) && !bus_error_seen())
        drop_records(strerror(errno));
    else if (!written)
        store_give_up(strerror(errno));
    else if (bus_error_seen())
        store_give_up("its .live file takes no more stores, so the disk is full or a quota is reached");
    else if (now_ns - store.names_checked_ns > SECONDS_BETWEEN_NAME_CHECKS * NS_PER_SECOND)
        restore_if_deleted();
    if (configured.debug & DEBUG_TRACEIO)
        notice_say("%s has %" PRIu64 " calls in %" PRIu64 " chunks", store.files.trace_name,
                   store.log.at.calls, store.log.at.chunks);
    return !store.has_given_up;
}

void store_look_after_files(recording *self, int64_t now_ns) {
    static _Atomic int64_t last_ns;
    if (now_ns - PEEK(last_ns) > SECONDS_BETWEEN_NAME_CHECKS * NS_PER_SECOND &&
        self->mode & MODE_NO_RECORDS && store_lock_for(true)) {
        POKE(last_ns, now_ns);
        store_flush(self);
        store_unlock();
    }
}

void store_choose_mode(void) {
    store.mode = configured.profiles     ? MODE_TOTALS | MODE_NO_RECORDS
                 : configured.keep_bytes ? MODE_TOTALS
                                         : 0;
    if (store.mode)
        store_property(PROPERTY_PROFILE, configured.profiles ? PROFILE_ONLY : PROFILE_BESIDE_RING);
}

void store_choose_format(void) {
    dumpi_error err;
    if (configured.packs && journal_open_packer(&store.packed, &err) != DUMPI_OK) {
        notice_hold("%s. The trace is written in the classic format.", err.message);
        configured.packs = false;
    }
}

bool store_open(recording *self, trace_files *files, const prologue *head) {
    bool locked = store_lock();
    if (locked && !store.packed)
        store_choose_format();
    bool begun = locked && journal_begin(&store.log, files->trace.fd, files->live.fd, head,
                                         configured.keep_bytes, store.packed);
    int cause = errno;
    store.packed = NULL;
    if (begun) {
        store.log.merging.is_in_order = true;
        store.files = *files;
        store.home++;
        store.names_checked_ns = clock_wall_ns();
        enter_phase(STORE_STARTING);
        store_write_waiting_facts();
        store_map_memory(self);
        store_post_sentinel();
    } else {
        journal_free(&store.log);
        trace_files_discard(files);
    }
    if (locked)
        store_unlock();
    errno = cause;
    return begun;
}

void store_retract(void) {
    if (!store_lock())
        return;
    if (PEEK(store.phase) == STORE_STARTING) {
        trace_files_regain(&store.files);
        trace_files_discard(&store.files);
        journal_free(&store.log);
        for (recording *each = thread_first(); each; each = each->next)
            each->home = 0;
        enter_phase(STORE_WAITING);
    }
    store_unlock();
}

static void confirm(void) {
    if (PEEK(store.phase) != STORE_STARTING)
        return;
    POKE(store.phase, STORE_OPEN);
    buffer_free(&store.waiting_facts);
    if (store.losses.length)
        notice_say("%s: %s", store.files.trace_name, (char *)store.losses.bytes);
    /* A trace that stays small does not need the room. */
    if (store_flush(NULL))
        (void)store_keep_room();
}

void store_confirm(void) {
    if (!store_lock())
        return;
    confirm();
    store_unlock();
}

void store_go_without(void) {
    if (!store_lock())
        return;
    stop_recording();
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
        stage_header *header = each->staged.header;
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

/* A truncation that spares the mapped blocks raises no fault. Later writes leave a hole, which is damage. */
static dumpi_result fold_live_file(const finish_options *options, dumpi_error *err) {
    struct stat live;
    if (fstat(store.log.live_fd, &live) == 0 && (uint64_t)live.st_size < store.log.at.log_end)
        return DUMPI_EDAMAGED;
    return journal_catch_up(&store.log) ? finish_trace(store.log.trace_fd, store.log.live_fd, options, err)
                                        : error_system(err, "cannot write its .live file");
}

static void write_end(bool with_unreturned) {
    uint64_t *called = sum_counts();
    dumpi_error err = {.message = "its files were closed or replaced"};
    finish_options options = {store.ending ? store.ending : "exit", with_unreturned, called, NULL};
    dumpi_result result = verify_files() ? fold_live_file(&options, &err) : DUMPI_EIO;
    if (result == DUMPI_EDAMAGED) {
        abandon_live_file(journal_stored_end(&store.log));
    } else if (result != DUMPI_OK) {
        NOTICE_ONCE("cannot finish %s/%s: %s. 'dumpi recover' can do that later.", store.files.directory,
                    store.files.trace_name, err.message);
    } else if (!trace_files_sync(&store.files)) {
        const char *cause = strerror(errno);
        notice_say("cannot write %s/%s: %s. Any part of it may be lost; 'dumpi check' tells which.",
                   store.files.directory, store.files.trace_name, cause);
        note_trouble("the file system failed to write some of the file", cause);
        stop_recording();
    } else {
        trace_files_remove_live(&store.files);
    }
    free(called);
}

static void finish(bool with_unreturned) {
    confirm();
    store_add_later_loss();
    store_phase phase = PEEK(store.phase);
    if (phase != STORE_OPEN && !(phase == STORE_FINISHED && gather_lanes(INT64_MAX) && store.lanes.length))
        return;
    store_note_guesses();
    store_flush(NULL);
    store_mirror();
    if (PEEK(store.phase) == STORE_OPEN && verify_files())
        restore_if_deleted();
    if (PEEK(store.phase) != STORE_OPEN)
        return;
    /* From here on other threads wait at the gate, so that the file is not behind when it is finished. */
    enter_phase(STORE_FINISHED);
    write_end(with_unreturned);
}

/* MPI_Finalize may come from a signal handler, above a call that will never return. */
void store_finish(const char *ending) {
    if (!store_lock())
        return;
    store.ending = ending;
    finish(this_thread.self && this_thread.self->level);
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
    store.lock = (owned_lock){0};
    if (PEEK(store.phase) == STORE_WAITING || store_is_off())
        return;
    enter_phase(STORE_OFF);
    trace_files_close(&store.files);
    const recording *self = this_thread.self;
    if (self && (self->level || gate_is_busy(this_thread.gate)))
        store_detach_memory(self);
}
