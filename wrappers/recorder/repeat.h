/* A poll that is the very same as the thread's last call, which found nothing, is still in the frame. If that
 * one was only added to sums, this one needs no capturing and no searching: just its path, two times and the
 * same sums. A program that polls in the middle of its work feels every instruction. */
#ifndef DUMPI_RECORDER_REPEAT_H
#define DUMPI_RECORDER_REPEAT_H

#include "recorder/recording.h"

/* At the end of a quick wrapper whose call has no record. The wrapper then stores the arguments. With several
 * threads, a handle may come to mean something else between two polls. */
SPECIALIZED bool repeat_expect(recording *self, total *row) {
    repeated_poll *last = &self->repeat;
    if (PEEK(request_tables_shared) || (recording_keeps_totals(self) && !row))
        return false;
    last->row = row;
    last->scratch_used = self->scratch_used;
    last->request_count = self->call.claims.count;
    return last->is_expected = true;
}

SPECIALIZED bool repeat_has_same_path(const recording *self, call_origin origin) {
    const known_stack *last = self->paths.last;
    if (UNLIKELY(!self->call.wants_path))
        return true;
    if (UNLIKELY(last->site != origin.site || last->pointer != origin.stack))
        return false;
    const stack_word *word = path_cache_first_difference(last->words);
    return SURELY(word->address == &self->paths.end) &&
           SURELY((uint16_t)~word->value == self->call.frame->path);
}

/* For a call whose arguments are the same. If it returns true, the call has been pushed. */
SPECIALIZED bool repeat_start(recording *self, call_origin origin) {
    stamp last_end = self->clock.latest;
    moment now;
    if (UNLIKELY(!repeat_has_same_path(self, origin) || !clock_read_counter(&self->clock, &now) ||
                 now.wall - last_end > SPIN_NS))
        return false;
    self->call.frame->cpu_start = now.cpu;
    self->call.frame->wall_start = now.wall;
    self->scratch_used = self->repeat.scratch_used;
    recording_push(self);
    return true;
}

/* For a call that has found nothing again. False if it takes repeat_give_up(). */
SPECIALIZED bool repeat_commit(recording *self, unsigned label, moment end) {
    const repeated_poll *last = &self->repeat;
    if (UNLIKELY(!last->is_expected || self->call.code))
        return false;
    if (!recording_keeps_totals(self)) {
        if (UNLIKELY(end.wall >= self->folding.quick_until || !folding_enter(&self->folding)))
            return false;
        folding_hold_again(self, label, self->staged.header->fold.poll.place, end, 0);
        return true;
    }
    if (UNLIKELY(end.wall >= self->sums.spin_until ||
                 (!(self->mode & MODE_NO_RECORDS) &&
                  (end.wall >= self->folding.quick_until || !folding_enter(&self->folding)))))
        return false;
    summing_add_quickly(self, last->row, end, true, 0, true);
    if (!recording_ends_as_total(self, label))
        folding_hold_again(self, label, self->staged.header->fold.poll.place, end, 2);
    return true;
}

/* Leaves the call as the general steps would have it after recording_stop(). */
void repeat_give_up(recording *self, moment end);

#endif
