#include "recorder/summing.h"

#include "base/pages.h"
#include "codec/tables.h"
#include "recorder/series.h"
#include "recorder/store.h"
#include "recorder/tracker.h"
#include <pthread.h>

/* Later threads go on with the totals of an earlier one, so that starting many takes no room. */
enum { MOST_THREADS = 1024 };

call_meaning summing_meanings[DUMPI_LABEL_LIMIT];

static void fill_meanings(void) {
    call_meanings_fill(summing_meanings);
}

void summing_learn_meanings(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_meanings);
}

void summing_prepare(recording *self) {
    summing_learn_meanings();
    thread_sums *own = &self->sums;
    size_t size = sizeof *own->traffic << KNOWN_TRAFFIC_BITS;
    if (own->traffic)
        pages_unmap(own->traffic, size);
    total_table_clear(&own->table);
    /* The time since the thread's last record is before the next call. */
    moment last = clock_latest(&self->clock);
    *own = (thread_sums){.traffic = pages_map_sparse(size),
                         .last_end = last.wall,
                         .last_cpu_shift = last.cpu - last.wall,
                         .has_last = self->has_called};
}

static int64_t polling_in(const total_value *between) {
    return between->sums[BETWEEN_IDLE_NS] + between->sums[BETWEEN_DOUBTFUL_NS];
}

void summing_begin_thread(recording *self) {
    thread_sums *own = &self->sums;
    own->quick_until = own->spin_until = 0;
    own->has_last = own->has_counted = own->has_paused = self->has_called = false;
    own->spell = (poll_spell){0};
    if (own->thread && self->number < MOST_THREADS) {
        own->series.former.sums[SAMPLE_POLLING_NS] += polling_in(&own->between->value);
        for (size_t i = 0; i < SAMPLE_POLLING_NS; i++)
            own->series.former.sums[i] += own->thread->value.sums[i];
        own->thread = NULL;
    }
    own->closed = own->thread ? own->between->value : (total_value){0};
}

static dumpi_call view_of(const record *call) {
    return (dumpi_call){.signature = signature_table[call->label],
                        .args = call->args,
                        .present = call->present,
                        .mask = DUMPI_HAS_WALL_TIME | (clocks.has_cpu_time ? DUMPI_HAS_CPU_TIME : 0),
                        .flags = call->flags & RECORD_UNFINISHED ? DUMPI_IS_UNFINISHED : 0,
                        .start_ns = stamp_in_ns(call->wall_start, clocks.wall_bias),
                        .end_ns = stamp_in_ns(call->wall_end, clocks.wall_bias),
                        .error_class = call->error_class,
                        .path = call->path};
}

dumpi_call summing_view(const recording *self) {
    const record *frame = self->call.frame;
    return (dumpi_call){.signature = signature_table[frame->label],
                        .args = frame->args,
                        .present = frame->present,
                        .path = frame->path};
}

void summing_note_subjects(recording *self) {
    dumpi_call view = summing_view(self);
    spell_note_subjects(&self->sums.spell, &view, &summing_meanings[view.signature->label]);
}

static void meet_thread(recording *self, stamp start) {
    thread_sums *own = &self->sums;
    if (!own->series.width_ns)
        series_begin(&own->series, stamp_in_ns(start, clocks.wall_bias));
    total_key key = {TOTAL_THREAD, .index = (int32_t)self->number, .extra = own->series.number};
    own->between = total_table_at(self, (total_key){TOTAL_BETWEEN, .index = key.index});
    own->thread = total_table_at(self, key);
    own->thread->value.least = own->thread->value.most = start;
}

static int64_t at_least_0(int64_t ns) {
    return ns > 0 ? ns : 0;
}

/* The time since the thread's last outermost call, unless recording was off in it. */
static gap_sum take_gap(recording *self, const record *call) {
    thread_sums *own = &self->sums;
    gap_sum gap = {0};
    if (own->has_last)
        gap = (gap_sum){0, at_least_0(stamp_since(call->wall_start, own->last_end)),
                        at_least_0(stamp_since(call->cpu_start, own->last_end + own->last_cpu_shift))};
    if (own->has_paused) {
        own->closed.sums[BETWEEN_PAUSED_NS] += gap.wall_ns;
        gap = (gap_sum){0};
    }
    own->last_end = call->wall_end;
    own->last_cpu_shift = call->cpu_end - call->wall_end;
    own->has_last = true;
    own->has_paused = false;
    return gap;
}

static void add_cpu_time(recording *self, total_key key, const record *call, int64_t time_ns, gap_sum gap) {
    int64_t excess_ns = at_least_0(stamp_since(call->cpu_end, call->cpu_start)) - time_ns;
    if (!clocks.has_cpu_time || (!excess_ns && gap.cpu_ns == gap.wall_ns))
        return;
    key.kind = TOTAL_CPU;
    int64_t *sums = total_table_change(self, key);
    sums[CPU_EXCESS_NS] += excess_ns;
    sums[CPU_BEFORE_EXCESS_NS] += gap.cpu_ns - gap.wall_ns;
    if (!gap_and_call_are_short(gap.wall_ns, time_ns))
        sums[gap_is_sleep(gap.wall_ns, gap.cpu_ns) ? CPU_ASLEEP_NS : CPU_OFF_NS] +=
            at_least_0(gap.wall_ns - gap.cpu_ns);
}

static void add_counters(recording *self, total_key key, const record *call, bool is_mpi) {
    thread_sums *own = &self->sums;
    key.kind = TOTAL_COUNTER;
    for (; key.index < call->counter_count; key.index++) {
        const int64_t *values = &call->counters[2 * (size_t)key.index];
        int64_t *sums = total_table_change(self, key), *last = &own->counts[key.index];
        sums[COUNTER_INSIDE] += is_mpi ? values[1] - values[0] : 0;
        sums[COUNTER_BEFORE] += values[!is_mpi] - (own->has_counted ? *last : values[0]);
        *last = values[1];
    }
    own->has_counted = true;
}

static void add_spell(total_value *between, poll_spell *spell, bool is_answered) {
    spell_judge(spell, is_answered);
    between->sums[BETWEEN_IDLE_NS] += spell->shown.idle_ns;
    between->sums[BETWEEN_DOUBTFUL_NS] += spell->shown.doubtful_ns;
    between->sums[BETWEEN_CPU_NS] += spell->shown.cpu_ns;
}

/* An open spell is judged as a reader would if the job were killed now. */
static void follow_polling(recording *self, const dumpi_call *view, gap_sum gap, bool has_ended_request) {
    thread_sums *own = &self->sums;
    poll_spell *spell = &own->spell;
    const call_meaning *meaning = &summing_meanings[view->signature->label];
    bool has_acted = meaning->action == ACTION_COMPLETE || meaning->action == ACTION_FREE_REQUEST
                         ? has_ended_request
                         : meaning->action == ACTION_PROBE || meaning->action == ACTION_EPOCH ||
                               meaning->action == ACTION_COLLECTIVE ||
                               meaning->action == ACTION_LOCAL_REQUEST;
    if (spell->shown.polls || call_found_nothing(view)) {
        gaps_add(&spell->since, gap);
        if (spell_take(spell, view, meaning, has_acted)) {
            add_spell(&own->closed, spell, spell->has_found);
            spell_clear(spell);
        }
    }
    total_value now = own->closed;
    if (spell->shown.polls > 1)
        add_spell(&now, &(poll_spell[]){*spell}[0], true);
    if (memcmp(&now, &own->between->value, sizeof now) != 0)
        *total_change(self, own->between) = now;
}

static void add_to_thread(recording *self, const record *call, const dumpi_call *view, int64_t time_ns) {
    thread_sums *own = &self->sums;
    total_value *thread = total_change(self, own->thread);
    thread->sums[THREAD_SENT] += own->sent;
    own->sent = 0;
    if (!call->depth && view->end_ns >= own->series.next_ns) {
        total_value before = *thread;
        before.sums[SAMPLE_POLLING_NS] = polling_in(&own->between->value);
        series_sample(self, &before, view->end_ns - time_ns, view->end_ns);
        store_look_after_files(self, view->end_ns);
    }
    thread->sums[THREAD_CALLS]++;
    thread->sums[THREAD_NS] += time_ns;
    thread->least = call->wall_start < thread->least ? call->wall_start : thread->least;
    thread->most = call->wall_end > thread->most ? call->wall_end : thread->most;
}

/* Until the clock is next asked, stamps can be subtracted and the CPU time keeps step. */
static void allow_hurry(recording *self, const record *call) {
    thread_sums *own = &self->sums;
    bool may_hurry = !self->level && own->has_last && own->last_end == self->clock.latest &&
                     own->last_end == call->wall_end && own->table.slots;
    stamp until = may_hurry ? stamp_of(own->series.next_ns, clocks.wall_bias) : 0;
    own->quick_until = own->spell.shown.polls ? 0 : until;
    own->spin_until = spell_is_spinning(&own->spell) ? until : 0;
}

void summing_add(recording *self, const record *call) {
    dumpi_call view = view_of(call);
    if (!self->sums.thread)
        meet_thread(self, call->wall_start);
    int64_t received = 0, time_ns = at_least_0(view.end_ns - view.start_ns);
    bool has_ended_request = tracker->end_traffic(self, &view, &received);
    bool is_mpi = summing_meanings[call->label].action != ACTION_REGION,
         is_outermost = is_mpi && !call->depth;
    unsigned variant = (dumpi_call_is_failed_poll(&view) ? CALLS_FOUND_NOTHING : 0u) |
                       (call->error_class ? CALLS_FAILED : 0u) | (call->depth ? CALLS_NESTED : 0u) |
                       (call_is_unfinished(&view) ? CALLS_LEFT : 0u);
    total_key key = summing_key(TOTAL_CALLS, call->label, call->path, variant);
    gap_sum gap = is_outermost ? take_gap(self, call) : (gap_sum){0};
    summing_add_to_row(total_change(self, total_table_at(self, key)), time_ns, gap.wall_ns, received);
    add_cpu_time(self, key, call, time_ns, gap);
    if (call->mask & DUMPI_HAS_COUNTERS && !call->depth)
        add_counters(self, key, call, is_mpi);
    if (is_outermost)
        follow_polling(self, &view, gap, has_ended_request);
    add_to_thread(self, call, &view, is_outermost ? time_ns : 0);
    allow_hurry(self, call);
}
