#include "recorder/folding.h"

#include "base/pages.h"
#include "config/settings.h"
#include "recorder/store_private.h"
#include "support/fence.h"
#include <sched.h>

enum {
    SINGLE_POLLS = 100000,
    MODEL_SLOTS = 1 << FOLD_MODEL_BITS,
    MOST_MODELS = MODEL_SLOTS / 2,
    MOST_YIELDS = 1000
};

void folding_begin_thread(recording *self) {
    self->folding.singles_left = SINGLE_POLLS;
    folding_break_run(self);
}

void folding_break_run(recording *self) {
    thread_folding *own = &self->folding;
    own->next_number = UINT64_MAX;
    own->quick_until = 0;
    folding_leave(own);
}

void folding_forget_models(recording *self) {
    if (self->folding.models)
        memset(self->folding.models, 0, MODEL_SLOTS * sizeof *self->folding.models);
    folding_break_run(self);
}

void folding_close(recording *self) {
    thread_folding *own = &self->folding;
    bool is_locked = false;
    if (!folding_enter(own)) {
        folding_leave(own);
        is_locked = store_lock_for(true);
        POKE(own->is_claimed, false);
    }
    held_call *poll = &self->staged.header->fold.poll;
    if (self->mode & MODE_FOLD_OPEN) {
        stage_end_fold(&self->staged);
        own->next_number = UINT64_MAX;
    }
    poll->place = poll->readings = 0;
    own->quick_until = 0;
    self->mode &= (uint8_t)~MODE_FOLD_OPEN;
    folding_leave(own);
    if (is_locked)
        store_unlock();
}

/* The owner may be changing the fold meanwhile, so this is only a hint. */
__attribute__((no_sanitize("thread"))) static bool seems_open(const recording *owner) {
    return *(const volatile uint8_t *)&owner->mode & MODE_FOLD_OPEN;
}

/* Once the owner can see the claim, it changes the fold only with the store's lock. One that stays inside is
 * in a signal handler, or is about to hold back a later call. */
void folding_claim(recording *owner, stage_status *seen) {
    thread_folding *other = &owner->folding;
    if (!seems_open(owner))
        return;
    if (!atomic_exchange(&other->is_claimed, true) && owner != this_thread.self)
        fence_all_threads();
    for (int yields = 0; atomic_load(&other->is_inside); sched_yield())
        if (owner == this_thread.self || ++yields > MOST_YIELDS)
            return;
    seen->state = atomic_load(&owner->staged.header->status.state);
    open_fold_end(&owner->staged.header->fold, seen, seen->memory);
}

/* ---- The run of failed polls ---- */

static void begin_run(recording *self) {
    thread_folding *own = &self->folding;
    own->first_place = stage_committed(&self->staged) << FOLD_PART_BITS;
    own->model_count = own->part_count = 0;
    own->largest_model = (record_room){0};
    own->follows_poll = false;
}

/* Models are lost when the stage is emptied. */
static bool continues_run(const recording *self) {
    const thread_folding *own = &self->folding;
    return own->next_number == stage_committed(&self->staged) &&
           own->first_place >> FOLD_PART_BITS >= self->staged.first;
}

/* The model with that digest, or the slot for it. */
static fold_model *find_model(const thread_folding *own, uint64_t digest) {
    size_t slot = digest >> (64 - FOLD_MODEL_BITS);
    while (own->models[slot].place > own->first_place && own->models[slot].digest != digest)
        slot = (slot + 1) % MODEL_SLOTS;
    return &own->models[slot];
}

static size_t part_of(const thread_folding *own, uint32_t label_and_path) {
    size_t part = 0;
    while (part < own->part_count && own->parts[part] != label_and_path)
        part++;
    return part;
}

/* Of the run's last record, which may be a model. */
static void note_size_of_last(recording *self) {
    record_room *largest = &self->folding.largest_model, last = self->folding.last_start;
    last = (record_room){(size_t)(self->staged.body_at - self->staged.body) - last.body,
                         self->staged.extension_length - last.extension};
    largest->body = last.body > largest->body ? last.body : largest->body;
    largest->extension = last.extension > largest->extension ? last.extension : largest->extension;
}

/* The call is about to be the stage's next record. */
static void add_model(recording *self, uint64_t digest) {
    thread_folding *own = &self->folding;
    const record *call = self->call.frame;
    uint32_t label_and_path = (uint32_t)call->label << 16 | call->path;
    size_t part = part_of(own, label_and_path);
    if (own->model_count == MOST_MODELS || part == DUMPI_MAX_FOLD_PARTS) {
        begin_run(self);
        part = 0;
    }
    own->parts[part] = label_and_path;
    own->part_count += part == own->part_count;
    own->model_count++;
    *find_model(own, digest) = (fold_model){digest, fold_place(stage_committed(&self->staged), part)};
}

/* ---- Holding calls back ---- */

static held_call held_of(const record *frame, moment end, uint64_t place) {
    return (held_call){frame->wall_start, end.wall, place, 0, frame->cpu_start - frame->wall_start,
                       end.cpu - end.wall};
}

static int64_t wall_time_of(const held_call *held) {
    return stamp_since(held->wall_end, held->wall_start);
}

static int64_t cpu_time_of(const held_call *held) {
    return stamp_since(held->wall_end + held->cpu_at_end, held->wall_start + held->cpu_at_start);
}

/* The time outside calls from the end of the fold's poll to the start of a later one. */
static gap_sum gap_before(const open_fold *fold, const held_call *next) {
    const held_call *poll = &fold->poll;
    gap_sum gap = {1, stamp_since(next->wall_start, poll->wall_end),
                   stamp_since(next->wall_start + next->cpu_at_start, poll->wall_end + poll->cpu_at_end)};
    for (size_t i = 0; i < poll->readings && i < FOLD_MOST_READINGS; i++) {
        gap.wall_ns -= wall_time_of(&fold->readings[i]);
        gap.cpu_ns -= cpu_time_of(&fold->readings[i]);
    }
    return gap;
}

static void fold_in(open_fold *fold, undo_log *undo, const held_call *held) {
    fold_part_sums *part = &fold->parts[held->place % DUMPI_MAX_FOLD_PARTS];
    undo_keep(undo, 1, part);
    folding_add_to_part(part, wall_time_of(held));
    part->cpu_excess_ns += cpu_time_of(held) - wall_time_of(held);
}

/* A fold needs room to end, since that may be another thread's doing. */
static bool open_if_room(recording *self) {
    thread_folding *own = &self->folding;
    open_fold *fold = &self->staged.header->fold;
    if (!own->follows_poll || !stage_has_room(&self->staged, open_fold_bound(own->largest_model)))
        return false;
    fold->poll = (held_call){own->last_end.wall, own->last_end.wall,
                             .cpu_at_end = own->last_end.cpu - own->last_end.wall};
    fold->span = (fold_span){
        .part_count = own->part_count, .wall_from = own->last_end.wall, .cpu_from = own->last_end.cpu};
    for (size_t i = 0; i < own->part_count; i++)
        fold->parts[i] = (fold_part_sums){.label = own->parts[i] >> 16, .path = own->parts[i] & UINT16_MAX};
    atomic_signal_fence(memory_order_seq_cst);
    fold->number = stage_committed(&self->staged);
    self->mode |= MODE_FOLD_OPEN;
    return true;
}

static void hold_poll(open_fold *fold, undo_log *undo, const held_call *next, gap_sum gap) {
    if (fold->poll.place)
        fold_in(fold, undo, &fold->poll);
    for (size_t i = 0; i < fold->poll.readings && i < FOLD_MOST_READINGS; i++)
        fold_in(fold, undo, &fold->readings[i]);
    if (gap.wall_ns > SPIN_NS) {
        undo_keep(undo, 1, &fold->span);
        fold->span.long_gaps++;
        fold->span.long_gap_ns += gap.wall_ns;
        fold->span.long_gap_cpu_ns += gap.cpu_ns;
    }
    undo_keep(undo, 1, &fold->poll.place);
    fold->poll = *next;
}

static bool hold(recording *self, const held_call *next, bool is_poll) {
    thread_folding *own = &self->folding;
    stage_header *header = self->staged.header;
    open_fold *fold = &header->fold;
    if (!folding_enter(own) || !(self->mode & MODE_FOLD_OPEN || open_if_room(self)))
        return false;
    gap_sum gap = gap_before(fold, next);
    int64_t left_ns = DUMPI_LONGEST_FOLD_NS - stamp_since(next->wall_end, fold->span.wall_from);
    if (gap.wall_ns >= WORK_NS || left_ns <= 0 || (!is_poll && fold->poll.readings >= FOLD_MOST_READINGS))
        return false;
    undo_keep(&header->undo, 1, &fold->poll);
    if (is_poll)
        hold_poll(fold, &header->undo, next, gap);
    else
        fold->readings[fold->poll.readings++ % FOLD_MOST_READINGS] = *next;
    bool is_plain =
        is_poll && next->cpu_at_start == next->cpu_at_end && next->wall_start >> 32 == next->wall_end >> 32;
    own->quick_until = is_plain ? next->wall_end + left_ns : 0;
    return true;
}

static bool start_folding(thread_folding *own) {
    if (configured.folds && !own->models)
        own->models = pages_map_sparse(MODEL_SLOTS * sizeof *own->models);
    if (!own->models)
        own->singles_left = INT32_MAX;
    return own->models != NULL;
}

bool folding_take(recording *self, uint64_t digest, moment end) {
    thread_folding *own = &self->folding;
    const record *frame = self->call.frame;
    if (self->level || stage_depth(&self->staged) != 1 || self->call.adopted ||
        self->call.may_need_amendment || !start_folding(own)) {
        folding_leave(own);
        return false;
    }
    if (!continues_run(self)) {
        folding_close(self);
        begin_run(self);
    }
    if (!(self->mode & MODE_FOLD_OPEN) && own->model_count)
        note_size_of_last(self);
    const fold_model *model = find_model(own, digest);
    bool is_poll = frame->label != DUMPI_CALL_Wtime, is_known = model->place > own->first_place;
    held_call next = held_of(frame, end, model->place);
    if (is_known && hold(self, &next, is_poll)) {
        folding_pop(self, frame->label);
        return true;
    }
    folding_close(self);
    if (!is_known)
        add_model(self, digest);
    own->next_number = stage_committed(&self->staged) + 1;
    own->last_start =
        (record_room){(size_t)(self->staged.body_at - self->staged.body), self->staged.extension_length};
    own->follows_poll = is_poll;
    own->last_end = end;
    return false;
}
