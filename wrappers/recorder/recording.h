/* The steps of recording one call, in the order in which a wrapper takes them: enter, capture the inputs,
 * start, call MPI through the gate, stop, capture the outputs, commit, leave. The _quickly forms do the same
 * for the usual case and are meant to be inlined. */
#ifndef DUMPI_RECORDER_RECORDING_H
#define DUMPI_RECORDER_RECORDING_H

#include "codec/classic_encode.h"
#include "codec/extension_encode.h"
#include "recorder/filter.h"
#include "recorder/folding.h"
#include "recorder/gate.h"
#include "recorder/summing.h"

/* NULL if the call is only to be handed on. The first call starts the tracer, with `handles`. */
recording *recording_enter(unsigned label, const call_origin *origin, const handle_tracker *handles);
void recording_start(recording *self, unsigned label, uint32_t present);
/* MPICH 5 returns success once an error handler has run, so a `code` of 0 keeps the handler's. */
void recording_stop(recording *self, int code);
void recording_commit(recording *self, uint32_t present);
/* In place of the commit, for a call that is only to be counted. */
void recording_discard(recording *self);
/* In place of all steps after entering, for a muted call. */
void recording_skip(recording *self, unsigned label);
/* In place of the remaining steps but leaving, for a call that will never return. It may have been left
 * anywhere. */
void recording_abandon(recording *self, moment end);
/* In place of all steps, for a call in a signal handler that has interrupted one of them. */
void recording_count_lost(recording *self, unsigned label);

SPECIALIZED void recording_mark_entry(recording *self) {
    if (sample_marks_are_due(&self->samples))
        sample_marks_enter(self);
}

SPECIALIZED void recording_mark_exit(recording *self) {
    if (sample_marks_are_due(&self->samples))
        sample_marks_leave(self);
}

static inline void recording_leave(recording *self) {
    recording_mark_exit(self);
    self->call.muted = false;
    self->scratch_used = self->call.scratch_floor;
    gate_leave(self);
}

/* For a call whose very purpose is to run an error handler. */
static inline void recording_forget_error(recording *self) {
    self->call.code = 0;
}

moment recording_ask_clock(recording *self);
/* Makes the trace say so if its CPU times have been coarse. */
void recording_review_cpu_time(recording *self);

SPECIALIZED moment recording_now(recording *self) {
    moment now;
    return LIKELY(clock_read_counter(&self->clock, &now)) ? now : recording_ask_clock(self);
}

void *recording_more_scratch(recording *self, size_t size);

/* Memory that lasts until the call is left; NULL if there is none. */
static inline void *recording_scratch(recording *self, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (UNLIKELY(size > self->scratch_capacity - self->scratch_used))
        return recording_more_scratch(self, size);
    void *piece = self->scratch + self->scratch_used;
    self->scratch_used += size;
    return piece;
}

/* Whether the call is a poll that found nothing, and that `success` leaves out. */
static inline bool recording_is_idle_poll(const recording *self, unsigned label, int64_t found) {
    return PEEK(filter.calls[label]) == DUMPI_SUCCESS && found == 0 && self->call.code == 0;
}

enum { USUAL_MASK = DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME | DUMPI_HAS_WALL_TIME | DUMPI_HAS_STATUSES };

/* Whether the quick path may be taken. If so, recording_enter_quickly() follows. */
SPECIALIZED bool recording_may_hurry(call_origin origin) {
    return this_thread.gate == PEEK(gates.generation) &&
           (!origin.by_pmpi || (PEEK(filter.pmpi) && !gate_is_from_mpi(origin.site)));
}

SPECIALIZED bool recording_is_disabled(unsigned label) {
    return PEEK(filter.calls[label]) == DUMPI_DISABLE;
}

SPECIALIZED recording *recording_enter_quickly(call_origin origin) {
    recording *self = this_thread.self;
    gate_occupy(origin.stack, origin.site);
    self->paths.frame_pointer = origin.frame_pointer;
    recording_mark_entry(self);
    return self;
}

/* Returns the time at which the call starts: `now`, unless it had to unwind. */
moment recording_search_path(recording *self, moment now);

/* The processor compares the stack while MPI already runs, but would finish that before it reads the clock.
 * recording_push() follows. */
SPECIALIZED void recording_start_quickly(recording *self, record *frame, call_origin origin, uint16_t label,
                                         uint32_t present) {
    frame->label = label;
    frame->present = present;
    self->call.code = 0;
    moment now = recording_now(self);
    if (LIKELY(self->call.wants_path) &&
        UNLIKELY(!path_cache_expects(&self->paths, origin.site, origin.stack, &frame->path)))
        now = recording_search_path(self, now);
    frame->cpu_start = now.cpu;
    frame->wall_start = now.wall;
}

SPECIALIZED void recording_push(recording *self) {
    stage_publish(&self->staged, self->staged.state + 1);
}

SPECIALIZED bool recording_keeps_totals(const recording *self) {
    return EVEN_ODDS(self->mode & MODE_TOTALS);
}

/* Before the push: adds what the open call sends to the totals. */
void recording_begin_traffic(recording *self);

/* After the push or the pop that makes a change of the totals count. */
SPECIALIZED void recording_settle_totals(recording *self) {
    undo_forget(&self->staged.header->undo);
}

SPECIALIZED moment recording_stop_quickly(recording *self, int code) {
    moment now = recording_now(self);
    if (UNLIKELY(code))
        self->call.code = code;
    return now;
}

/* Whether the call has ended as nearly all do, so that its arguments are all that there is to say. */
SPECIALIZED bool recording_is_usual(const recording *self) {
    return !((uintptr_t)self->call.adopted | (unsigned)self->call.code | self->call.may_need_amendment);
}

/* The same, and nothing is in the way of its record. */
SPECIALIZED bool recording_is_usual_record(const recording *self) {
    return !((uintptr_t)self->call.adopted | (unsigned)self->call.code | self->call.may_need_amendment |
             (self->mode & MODE_FOLD_OPEN));
}

/* Adds the call to the totals, with the outputs in the frame. */
void recording_sum_after_all(recording *self, uint32_t present, moment end);

/* In place of the commit, for a call that is in the totals. False if it is to be recorded as well. */
SPECIALIZED bool recording_ends_as_total(recording *self, unsigned label) {
    if (!(self->mode & MODE_NO_RECORDS))
        return false;
    stage_pop(&self->staged, label);
    return true;
}

/* In place of the commit, for a failed poll or a call of MPI_Wtime. False if it is to be recorded. */
SPECIALIZED bool recording_folds_quickly(recording *self, arg_shapes shapes, const dumpi_value *args,
                                         uint32_t inputs, moment end) {
    return folding_has_begun(self, shapes.label != DUMPI_CALL_Wtime) && LIKELY(recording_is_usual(self)) &&
           folding_take_quickly(self, shapes.label, call_digest(shapes, self->call.frame->path, args, inputs),
                                end);
}

/* `*mask` gets the record's. */
SPECIALIZED uint8_t *recording_put_prefix(const recording *self, uint8_t *at, uint16_t label, moment end,
                                          bool found_nothing, uint8_t *mask) {
    const record *frame = self->call.frame;
    record timed;
    timed.thread = frame->thread;
    timed.cpu_start = frame->cpu_start;
    timed.wall_start = frame->wall_start;
    timed.cpu_end = end.cpu;
    timed.wall_end = end.wall;
    if (LIKELY(self->call.mask == USUAL_MASK))
        return record_put_prefix(at, &timed, label, *mask = USUAL_MASK);
    return record_put_prefix(at, &timed, label, *mask = filter_mask_of(self->call.mask, found_nothing));
}

SPECIALIZED bool recording_has_entry_room(const recording *self, arg_shapes shapes, const dumpi_value *args,
                                          uint32_t present) {
    return stage_has_entry_room(&self->staged, ENTRY_HEAD_SIZE + PREFIX_BOUND + 1 +
                                                   extension_args_bound(shapes, args, present));
}

/* Ends the stage's next entry with the arguments, from `at` on. */
SPECIALIZED void recording_put_args(recording *self, uint8_t *at, uint8_t type, arg_shapes shapes,
                                    const dumpi_value *args, uint32_t present) {
    stage_close_entry(&self->staged, extension_put_args(put_u8(at, DETAIL_ARGS), shapes, args, present),
                      type);
}

SPECIALIZED void recording_close_quickly(recording *self, uint8_t *body_end, uint16_t label, moment end) {
    stage_commit(&self->staged, body_end, end.wall, self->call.frame->path, 1);
    stage_count(&self->staged, label, 1);
}

/* For a call with a classic record, which it amends if `may_be_inexact`. False if it takes
 * recording_commit_after_all(), with the outputs in the frame. */
SPECIALIZED bool recording_commit_quickly(recording *self, arg_shapes shapes, const dumpi_value *args,
                                          uint32_t present, moment end, bool found_nothing,
                                          const layout *fields, bool may_be_inexact) {
    stage *staged = &self->staged;
    if (UNLIKELY(!recording_is_usual_record(self) ||
                 !stage_has_body_room(staged, PREFIX_BOUND + classic_bound(fields, args, present))))
        return false;
    uint8_t mask, *at = recording_put_prefix(self, staged->body_at, shapes.label, end, found_nothing, &mask);
    bool exact;
    at = classic_encode(at, fields, mask, args, present, &exact);
    if (UNLIKELY(!exact && !may_be_inexact))
        return false;
    if (!exact) {
        if (UNLIKELY(!recording_has_entry_room(self, shapes, args, present)))
            return false;
        recording_put_args(self, stage_entry_content(staged), ENTRY_AMENDMENT, shapes, args, present);
    }
    recording_close_quickly(self, at, shapes.label, end);
    return true;
}

/* The same for a call without one. */
SPECIALIZED bool recording_commit_entry_quickly(recording *self, arg_shapes shapes, const dumpi_value *args,
                                                uint32_t present, moment end, bool found_nothing) {
    stage *staged = &self->staged;
    if (UNLIKELY(!recording_is_usual_record(self) || !stage_has_body_room(staged, 0) ||
                 !recording_has_entry_room(self, shapes, args, present)))
        return false;
    uint8_t mask, *at = stage_entry_content(staged);
    at = recording_put_prefix(self, at, shapes.label, end, found_nothing, &mask);
    recording_put_args(self, at, ENTRY_CALL, shapes, args, present);
    recording_close_quickly(self, staged->body_at, shapes.label, end);
    return true;
}

void recording_commit_after_all(recording *self, uint32_t present, moment end);

SPECIALIZED void recording_leave_quickly(recording *self) {
    recording_mark_exit(self);
    self->scratch_used = 0;
    gate_leave(self);
}

#endif
