/* Adds a thread's calls to its totals. The caller then pops the call, or commits its record. */
#ifndef DUMPI_RECORDER_SUMMING_H
#define DUMPI_RECORDER_SUMMING_H

#include "recorder/total_table.h"

/* By label, once the function has been called, as it is for a thread that keeps totals. */
extern INTERNAL call_meaning summing_meanings[DUMPI_LABEL_LIMIT];
void summing_learn_meanings(void);

/* With the store's lock, when a thread is to keep totals in memory that has none. */
void summing_prepare(recording *self);
void summing_begin_thread(recording *self);
/* The open call with its inputs, as the rules take it. It points into the frame. */
dumpi_call summing_view(const recording *self);

/* For any call, once it has ended. */
void summing_add(recording *self, const record *call);
/* For the polls that spell_spin() has taken. */
void summing_note_subjects(recording *self);

SPECIALIZED total_key summing_key(total_kind kind, unsigned label, uint16_t path, unsigned variant) {
    return (total_key){(uint8_t)kind, (uint8_t)variant, (uint16_t)label, path, 0, 0};
}

SPECIALIZED void summing_add_to_row(total_value *row, int64_t time_ns, int64_t before_ns, int64_t received) {
    row->sums[CALLS_COUNT]++;
    row->sums[CALLS_NS] += time_ns;
    row->sums[CALLS_BEFORE_NS] += before_ns;
    row->sums[CALLS_RECEIVED] += received;
    if (UNLIKELY(time_ns < row->least))
        row->least = time_ns;
    if (UNLIKELY(time_ns > row->most))
        row->most = time_ns;
}

/* The row of an outermost call that has succeeded, if summing_add_quickly() will do for it; else NULL. */
SPECIALIZED total *summing_quick_row(recording *self, unsigned label, moment end, bool found_nothing) {
    thread_sums *own = &self->sums;
    const record *frame = self->call.frame;
    if (UNLIKELY(found_nothing ? end.wall >= own->spin_until || frame->wall_start - own->last_end > SPIN_NS
                               : end.wall >= own->quick_until))
        return NULL;
    return total_table_find(
        &own->table, summing_key(TOTAL_CALLS, label, frame->path, found_nothing ? CALLS_FOUND_NOTHING : 0));
}

/* `is_first` says that nothing else has been changed since the call's push. */
SPECIALIZED void summing_add_quickly(recording *self, total *row, moment end, bool found_nothing,
                                     int64_t received, bool is_first) {
    thread_sums *own = &self->sums;
    undo_log *undo = &self->staged.header->undo;
    total_value *thread = &own->thread->value;
    stamp start = self->call.frame->wall_start;
    int64_t time_ns = end.wall - start, before_ns = start - own->last_end;
    unsigned kept = is_first ? 0 : undo_count(undo);
    if (LIKELY(kept + 2 <= UNDO_ENTRIES)) {
        undo_keep_at(undo, kept, &row->value);
        undo_keep_at(undo, kept + 1, thread);
        undo_set_count(undo, 1, kept + 2);
    }
    summing_add_to_row(&row->value, time_ns, before_ns, received);
    thread->sums[THREAD_CALLS]++;
    thread->sums[THREAD_NS] += time_ns;
    thread->most = own->last_end = end.wall;
    if (found_nothing) {
        spell_spin(&own->spell, (gap_sum){1, before_ns, before_ns}, time_ns);
        if (own->spell.shown.polls <= MOST_NOTED)
            summing_note_subjects(self);
    }
}

#endif
