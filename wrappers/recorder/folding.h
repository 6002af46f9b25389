/* Keeps floods of failed polls as sums. After a thread's first polls, one is folded if it repeats a poll that
 * has been recorded in the same run of failed polls, so readers still see all that was being polled. */
#ifndef DUMPI_RECORDER_FOLDING_H
#define DUMPI_RECORDER_FOLDING_H

#include "codec/extension_encode.h"
#include "recorder/thread.h"

enum { FOLD_MODEL_BITS = 13 };

/* Stands for a call's function, path and those arguments that have a bit in `wanted`, which must be numbers
 * or vectors. The products do not wait for each other. */
SPECIALIZED uint64_t call_digest(arg_shapes shapes, uint16_t path, const dumpi_value *args, uint32_t wanted) {
    const uint64_t step = UINT64_C(0xd1342543de82ef95);
    uint64_t factor = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t digest = ((uint64_t)shapes.label << 48 | (uint64_t)wanted << 16 | path) * factor;
    UNROLLED
    for (unsigned i = 0; i < shapes.count; i++) {
        factor = (factor ^ factor >> 29) * step | 1;
        if (!(wanted >> i & 1))
            continue;
        uint64_t value = (uint64_t)args[i].number;
        for (int64_t k = 0; shapes.sequences >> i & 1 && k < args[i].number; k++)
            value = value * step + (uint64_t)args[i].numbers[k];
        digest += value * factor;
    }
    return digest;
}

void folding_begin_thread(recording *self);

/* Commits what the open fold holds back. Anything else that goes into the stage follows this. */
void folding_close(recording *self);
static inline void folding_end(recording *self) {
    if (UNLIKELY(self->mode & MODE_FOLD_OPEN))
        folding_close(self);
}

/* After a call has been lost, or a jump out of the tracer. */
void folding_break_run(recording *self);
/* When the thread has got a new stage, whose numbers start again. */
void folding_forget_models(recording *self);

/* With the store's lock: adds the calls that any thread holds back to `seen`, a copy of its stage's status.
 * That fold then gets no more. */
void folding_claim(recording *owner, stage_status *seen);

/* For a failed poll, or a call of MPI_Wtime. Whether folding_take() is to follow. */
SPECIALIZED bool folding_has_begun(recording *self, bool is_poll) {
    return self->folding.singles_left <= 0 || (self->folding.singles_left -= is_poll, false);
}

/* For such a call of the open frame that is outermost, and that its arguments describe. True if it is folded,
 * and then it is off the stack. Otherwise it must be committed next. */
bool folding_take(recording *self, uint64_t digest, moment end);

/* The flushing thread supplies the fence. */
SPECIALIZED bool folding_enter(thread_folding *own) {
    POKE(own->is_inside, true);
    atomic_signal_fence(memory_order_seq_cst);
    return !PEEK(own->is_claimed);
}

SPECIALIZED void folding_leave(thread_folding *own) {
    atomic_store_explicit(&own->is_inside, false, memory_order_release);
}

SPECIALIZED void folding_add_to_part(fold_part_sums *part, int64_t time_ns) {
    part->count++;
    part->time_ns += time_ns;
    if (UNLIKELY(time_ns > part->longest_ns))
        part->longest_ns = time_ns;
}

SPECIALIZED void folding_pop(recording *self, unsigned label) {
    stage_pop(&self->staged, label);
    folding_leave(&self->folding);
}

/* Inside the fold: holds back a poll that has followed the last at once. The call has `kept` entries to undo.
 */
SPECIALIZED void folding_hold_again(recording *self, unsigned label, uint64_t place, moment end,
                                    unsigned kept) {
    stage_header *header = self->staged.header;
    held_call *last = &header->fold.poll;
    fold_part_sums *part = &header->fold.parts[last->place % DUMPI_MAX_FOLD_PARTS];
    undo_keep_at(&header->undo, kept, part);
    undo_keep_at(&header->undo, kept + 1, last);
    undo_set_count(&header->undo, 1, kept + 2);
    folding_add_to_part(part, last->wall_end - last->wall_start);
    last->wall_start = self->call.frame->wall_start;
    last->wall_end = end.wall;
    last->place = place;
    folding_pop(self, label);
}

/* As folding_take(), with a short way for one more turn of a bare loop. */
SPECIALIZED bool folding_take_quickly(recording *self, unsigned label, uint64_t digest, moment end) {
    thread_folding *own = &self->folding;
    const stage_header *header = self->staged.header;
    unsigned kept = self->mode & MODE_TOTALS ? undo_count(&header->undo) : 0;
    if (label == DUMPI_CALL_Wtime ||
        UNLIKELY(end.wall >= own->quick_until || kept + 2 > UNDO_ENTRIES ||
                 self->call.frame->wall_start - header->fold.poll.wall_end > SPIN_NS))
        return folding_take(self, digest, end);
    const fold_model *model = &own->models[digest >> (64 - FOLD_MODEL_BITS)];
    if (UNLIKELY(model->digest != digest || model->place < own->first_place || !folding_enter(own)))
        return folding_take(self, digest, end);
    folding_hold_again(self, label, model->place, end, kept);
    return true;
}

#endif
