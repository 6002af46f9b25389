#include "recorder/recording.h"

#include "codec/tables.h"
#include "config/settings.h"
#include "recorder/counters.h"
#include "recorder/error_class.h"
#include "recorder/site.h"
#include "recorder/store.h"
#include "recorder/tracker.h"
#include "support/notice.h"

recording *recording_enter(unsigned label, const call_origin *origin, const handle_tracker *handles) {
    recording *self = gate_enter(label, origin, handles);
    if (!self)
        return NULL;
    recording_mark_entry(self);
    self->call.innermost = NULL;
    self->repeat.is_expected = false;
    self->paths.frame_pointer = origin->frame_pointer;
    self->call.muted = !filter_admits(label) ||
                       (origin->by_pmpi && !PEEK(filter.pmpi) && !site_is_in_binding(self, origin->site));
    self->sums.has_paused |= PEEK(filter.pauses) != 0;
    if (UNLIKELY(configured.debug & DEBUG_MPICALLS))
        notice_say("thread %u calls %s", self->number, signature_table[label]->name);
    return self;
}

void recording_review_cpu_time(recording *self) {
    static _Atomic int64_t worst_ns;
    int64_t lag_ns = clock_review_cpu(&self->clock);
    if (lag_ns > PEEK(worst_ns)) {
        POKE(worst_ns, lag_ns);
        store_property(PROPERTY_COARSE_CPU, "%" PRId64, lag_ns);
    }
}

/* A stage holds times of one era only. */
AFTER_PAUSE moment recording_ask_clock(recording *self) {
    if (UNLIKELY(clock_wants_review(&self->clock)))
        recording_review_cpu_time(self);
    moment now = clock_ask_kernel(&self->clock);
    self->folding.quick_until = self->sums.quick_until = self->sums.spin_until = 0;
    const stage_status *status = &self->staged.header->status;
    if (UNLIKELY(stamp_era(now.cpu) != status->cpu_era || stamp_era(now.wall) != status->wall_era)) {
        store_enter_era(self, stamp_era(now.cpu), stamp_era(now.wall));
        self->call.may_need_amendment = true;
        for (unsigned i = 0; i < self->level; i++)
            self->suspended[i].call.may_need_amendment = true;
    }
    return now;
}

void *recording_more_scratch(recording *self, size_t size) {
    if (!store_grow_scratch(self, size)) {
        store_note_loss("arguments were left out for lack of memory");
        return NULL;
    }
    void *piece = self->scratch + self->scratch_used;
    self->scratch_used += size;
    return piece;
}

/* Gives the open call its path. Returns whether it had to unwind. */
static bool search_path(recording *self, const void *innermost) {
    path_start from = {this_thread.site, this_thread.gate, innermost};
    const stack_word *branch;
    uint16_t *path = &self->call.frame->path;
    if (path_cache_recall(&self->paths, from, path, &branch))
        return false;
    *path = path_cache_learn(&self->paths, from, branch);
    return true;
}

void recording_begin_traffic(recording *self) {
    dumpi_call view = summing_view(self);
    tracker->begin_traffic(self, &view);
}

void recording_start(recording *self, unsigned label, uint32_t present) {
    record *call = self->call.frame;
    call->label = (uint16_t)label;
    call->mask = self->call.mask;
    call->flags = self->call.muted ? RECORD_MUTED : 0;
    call->present = present;
    call->thread = self->number;
    call->depth = self->call.depth;
    call->counter_count = 0;
    self->call.code = 0;
    if (!self->call.muted) {
        call->path = 0;
        if (configured.callsites &&
            !path_cache_expects(&self->paths, this_thread.site, this_thread.gate, &call->path))
            search_path(self, self->call.innermost);
        if (counters_are_running())
            counters_read_at_entry(self, call);
        moment now = recording_now(self);
        call->cpu_start = now.cpu;
        call->wall_start = now.wall;
    }
    bool is_summed = recording_keeps_totals(self) && !self->call.muted;
    if (is_summed)
        recording_begin_traffic(self);
    recording_push(self);
    if (is_summed)
        recording_settle_totals(self);
}

void recording_stop(recording *self, int code) {
    record *call = self->call.frame;
    if (code)
        self->call.code = code;
    if (self->call.muted)
        return;
    moment now = recording_now(self);
    call->cpu_end = now.cpu;
    call->wall_end = now.wall;
    if (call->counter_count)
        counters_read_at_exit(self, call);
}

static void count_call(recording *self, unsigned label) {
    stage_count(&self->staged, label, 1);
    if (UNLIKELY(PEEK(filter.counts_watched)))
        filter_count(label);
}

static void keep_only_scalars(record *call) {
    const dumpi_signature *signature = signature_table[call->label];
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].shape != DUMPI_SHAPE_SCALAR)
            call->present &= ~(1u << i);
    store_note_loss("arguments too large to store were left out");
}

/* The frame lies in the .live file, and turns to zeros at any moment if that is truncated. So it is read
 * once, and a sequence that has lost its elements is left out. */
SPECIALIZED void read_frame(const record *frame, uint32_t present, record *call) {
    /* Field by field: a wider load would wait for the stores that have just filled them. */
    const volatile record *from = frame;
#define COPY(field) call->field = from->field
    COPY(label), COPY(mask), COPY(flags), COPY(cpu_start), COPY(wall_start), COPY(cpu_end), COPY(wall_end);
    COPY(thread), COPY(depth), COPY(counter_count), COPY(site), COPY(counters), COPY(path);
#undef COPY
    call->error_class = call->error_code = 0;
    uint32_t sequences = sequence_table[call->label];
    for (uint32_t left = present; left; left &= left - 1) {
        int i = __builtin_ctz(left);
        call->args[i].number = frame->args[i].number;
        if (sequences >> i & 1 && !(call->args[i].numbers = frame->args[i].numbers) && call->args[i].number)
            present &= ~(1u << i);
    }
    call->present = present;
    call->counter_count = call->counters ? call->counter_count : 0;
}

/* The frame itself if that has only numbers, and is left with nothing that the next call would inherit. */
SPECIALIZED record *record_of_call(const recording *self, uint32_t present, record *copy) {
    record *frame = self->call.frame;
    if (sequence_table[frame->label] & present || self->call.code || frame->mask != USUAL_MASK) {
        read_frame(frame, present, copy);
        return copy;
    }
    frame->present = present;
    return frame;
}

static bool has_found_nothing(const record *call) {
    return dumpi_poll_of(signature_table[call->label], call->args, call->present) == DUMPI_POLL_FAILED;
}

static void note_error(const recording *self, record *call) {
    call->error_code = self->call.code;
    call->error_class = self->call.code ? error_class_of(self->call.code) : 0;
}

/* Takes the call off the stack, into the stage if there is room. */
static void append(recording *self, record *call) {
    folding_end(self);
    if (UNLIKELY((call->mask & DUMPI_HAS_STATUSES) == DUMPI_SUCCESS))
        call->mask = filter_mask_of(call->mask, has_found_nothing(call));
    record_room room = record_bound(call);
    if (UNLIKELY(room.body > STAGE_LARGEST / 2 || room.extension > STAGE_LARGEST / 2)) {
        keep_only_scalars(call);
        room = record_bound(call);
    }
    if (LIKELY(stage_has_room(&self->staged, room)) ||
        store_make_room(self, room, signature_table[call->label]->role == DUMPI_ROLE_INIT)) {
        stage_append(&self->staged, call, 1);
    } else {
        stage_publish(&self->staged, self->staged.state - 1);
        folding_break_run(self);
    }
    count_call(self, call->label);
}

/* A fold could not tell how counters have risen. */
static bool folds(recording *self, const record *call) {
    bool is_poll = has_found_nothing(call);
    if (!(is_poll || call->label == DUMPI_CALL_Wtime) || call->flags || call->error_code ||
        call->counter_count || !folding_has_begun(self, is_poll))
        return false;
    const dumpi_signature *signature = signature_table[call->label];
    uint32_t inputs = call->present;
    for (unsigned i = 0; i < signature->param_count; i++)
        inputs &= ~((signature->params[i].flags & DUMPI_PARAM_OUTPUT ? 1u : 0u) << i);
    arg_shapes shapes = {call->label, signature->param_count, sequence_table[call->label]};
    return folding_take(self, call_digest(shapes, call->path, call->args, inputs),
                        (moment){call->cpu_end, call->wall_end});
}

/* Takes the call off the stack, in whatever form the thread keeps calls. */
static void keep(recording *self, record *call) {
    note_error(self, call);
    unsigned label = call->label;
    if (recording_keeps_totals(self))
        summing_add(self, call);
    if (!recording_ends_as_total(self, label) && !folds(self, call))
        append(self, call);
    else if (UNLIKELY(PEEK(filter.counts_watched)))
        filter_count(label);
    if (recording_keeps_totals(self))
        recording_settle_totals(self);
}

void recording_discard(recording *self) {
    if (self->call.adopted)
        tracker->settle_adopted(self, self->call.code == 0);
    stage_publish(&self->staged, self->staged.state - 1);
    count_call(self, self->call.frame->label);
    self->call.frame->flags = 0;
}

void recording_commit(recording *self, uint32_t present) {
    if (self->call.muted) {
        recording_discard(self);
        return;
    }
    if (UNLIKELY(self->call.adopted))
        tracker->settle_adopted(self, self->call.code == 0);
    record copy;
    keep(self, record_of_call(self, present, &copy));
}

moment recording_search_path(recording *self, moment now) {
    return search_path(self, NULL) ? recording_now(self) : now;
}

SPECIALIZED record *record_after_all(recording *self, uint32_t present, moment end, record *copy) {
    if (UNLIKELY(self->call.adopted))
        tracker->settle_adopted(self, self->call.code == 0);
    record *call = record_of_call(self, present, copy);
    call->cpu_end = end.cpu;
    call->wall_end = end.wall;
    note_error(self, call);
    return call;
}

void recording_commit_after_all(recording *self, uint32_t present, moment end) {
    self->call.may_need_amendment = false;
    record copy;
    append(self, record_after_all(self, present, end, &copy));
}

void recording_sum_after_all(recording *self, uint32_t present, moment end) {
    self->call.may_need_amendment &= !(self->mode & MODE_NO_RECORDS);
    record copy;
    summing_add(self, record_after_all(self, present, end, &copy));
}

void recording_skip(recording *self, unsigned label) {
    count_call(self, label);
    recording_leave(self);
}

void recording_abandon(recording *self, moment end) {
    const record *frame = self->call.frame;
    store_let_go();
    if (!frame)
        return;
    stage_repair(&self->staged);
    folding_break_run(self);
    self->sums.quick_until = self->sums.spin_until = 0;
    for (recording *each = thread_first(); each; each = each->next)
        request_table_let_go(&each->requests, each == self);
    this_thread.binding = (binding_state){0};
    self->call.adopted = NULL;
    bool has_frame = &self->staged.header->frames[stage_depth(&self->staged)] > frame;
    if (has_frame && self->call.muted) {
        recording_discard(self);
    } else if (has_frame) {
        record call;
        read_frame(frame, frame->present, &call);
        call.cpu_end = end.cpu;
        call.wall_end = end.wall;
        call.flags = RECORD_UNFINISHED;
        keep(self, &call);
    }
    self->call.code = -1;
    request_claims_drop(&self->call.claims);
    tracker->release(self);
}

void recording_count_lost(recording *self, unsigned label) {
    if (self->staged.header)
        stage_count(&self->staged, label, 1);
    store_note_loss_later("calls in a signal handler were left out, since it had interrupted the tracer");
}
