/* Adds a rank's totals to its profile, so that they count as the calls would that they stand for. */
#include "analysis/stats/profile_reading.h"

#include "analysis/stats/profile_sums.h"
#include "container/format.h"
#include <stdlib.h>

static profile_sums sums_of(const dumpi_total_row *row, bool is_timed) {
    profile_sums sums = {.count = row->count,
                         .time_ns = row->time_ns,
                         .cpu_ns = row->cpu_ns,
                         .before_ns = row->before_ns,
                         .bytes_sent = row->bytes_sent,
                         .bytes_received = row->bytes_received,
                         .bytes_read = row->bytes_read,
                         .bytes_written = row->bytes_written,
                         .unsized = row->unsized,
                         .at_most = row->at_most};
    if (is_timed && row->count > row->left)
        sums_add_lengths(&sums, row->shortest_ns, row->longest_ns);
    return sums;
}

static void add_sizes(profile *part, const dumpi_total_row *row) {
    static const profile_traffic kinds[] = {[DUMPI_SIZES_OF_MESSAGES] = SIZES_OF_MESSAGES,
                                            [DUMPI_SIZES_OF_COLLECTIVES] = SIZES_OF_COLLECTIVES,
                                            [DUMPI_SIZES_OF_TRANSFERS] = SIZES_OF_TRANSFERS,
                                            [DUMPI_SIZES_OF_READS] = SIZES_OF_ACCESSES,
                                            [DUMPI_SIZES_OF_WRITES] = SIZES_OF_ACCESSES};
    for (size_t i = 0; i < row->size_count; i++) {
        const dumpi_size_class *more = &row->sizes[i];
        if (more->bits == DUMPI_SIZE_UNKNOWN)
            continue;
        profile_size *class = &part->sizes[kinds[more->kind]][more->bits];
        class->count += more->count;
        add_to(&class->bytes, more->bytes);
    }
}

/* Nested calls have none. */
static profile_counters counters_of(reading *work, const dumpi_total_row *row) {
    if (row->count <= row->nested && !row->counter_count)
        return (profile_counters){0};
    for (size_t i = 0; i < work->deltas.count; i++)
        work->deltas.items[i].inside = work->deltas.items[i].outside = 0;
    for (size_t i = 0; i < row->counter_count; i++) {
        profile_counter *counter = &work->deltas.items[row->counters[i].counter];
        counter->inside = row->counters[i].inside;
        counter->outside = row->counters[i].before;
    }
    return work->deltas;
}

static void add_row(reading *work, const dumpi_total_row *row, bool is_timed) {
    profile_sums sums = sums_of(row, is_timed);
    profile_counters counters = counters_of(work, row);
    profile_call *call = call_entry(work->part, row->signature);
    sums_add(&call->sums, &sums);
    counters_add(&call->counters, &counters);
    call->empty_polls += row->failed_polls;
    call->failed += row->errors;
    call->untimed += is_timed ? row->left : row->count;
    work->part->unreturned += row->left;
    if (!is_region_edge(row->signature)) {
        add_to(&work->nested_ns, row->nested_ns);
        add_to(&work->nested_cpu_ns, row->nested_cpu_ns);
    }
    add_sizes(work->part, row);
    if (!work->sums_paths)
        return;
    path_sum *path = path_sums_at(&work->paths, row->signature, row->path, row->site);
    sums_add(&path->sums, &sums);
    counters_add(&path->counters, &counters);
    add_to(&path->nested_ns, row->nested_ns);
    add_to(&path->nested_cpu_ns, row->nested_cpu_ns);
}

/* The totals do not say which thread made which calls. */
static void add_thread(reading *work, const dumpi_total_thread *more, bool is_timed, bool is_alone) {
    thread_state *thread = reading_thread(work, more->thread);
    polling_sums polling = {more->idle_ns, more->doubtful_ns, 0};
    add_to(&polling.all_ns, more->doubtful_ns);
    polling_add(&work->own.polling, polling);
    add_to(&thread->sums.polling_ns, polling.all_ns);
    if (is_timed)
        thread_extend(thread, more->start_ns, more->end_ns);
    if (!work->choice->calls_text) {
        thread->sums.count += more->calls;
        add_to(&thread->sums.time_ns, more->time_ns);
    }
    thread->sums.is_unsummed |= work->choice->calls_text && !is_alone;
}

static void add_unreturned(reading *work, const dumpi_call_mark *call, bool is_timed) {
    thread_state *thread = reading_thread(work, call->thread);
    if (is_timed)
        thread_extend(thread, call->start_ns, call->start_ns);
    if (work->choice->skipped[call->signature->label])
        return;
    thread->sums.count++;
    profile_call *row = call_entry(work->part, call->signature);
    row->sums.count++;
    row->untimed++;
    work->part->unreturned++;
    if (work->sums_paths)
        path_sums_at(&work->paths, call->signature, call->path, call->site)->sums.count++;
}

/* When the rank entered MPI's own function, which is right after the recorded call began. */
static bool entry_into(const dumpi_trace *trace, const char *property, int64_t *ns) {
    const char *text = dumpi_trace_property(trace, property);
    *ns = text ? dumpi_trace_correct_time(trace, strtoll(text, NULL, 10)) : 0;
    return text != NULL;
}

static void add_period(reading *work, const dumpi_trace *trace, const dumpi_totals *totals, int64_t start_ns,
                       int64_t end_ns) {
    int64_t init_ns = 0, lead_ns = 0, finalize_ns = 0, entry_ns;
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++) {
        bool is_init = dumpi_trace_role_of(trace, row->signature) == DUMPI_ROLE_INIT;
        add_to(&init_ns, is_init ? row->time_ns : 0);
        add_to(&lead_ns, is_init ? row->before_ns : 0);
        add_to(&finalize_ns, dumpi_is_world_finalize(row->signature) ? row->time_ns : 0);
    }
    if (init_ns && !work->period.has_begin) {
        add_to(&start_ns, lead_ns);
        start_ns = entry_into(trace, PROPERTY_IN_INIT, &entry_ns) ? greater(start_ns, entry_ns) : start_ns;
        add_to(&start_ns, init_ns);
        period_begin(&work->period, start_ns, init_ns);
    }
    if (finalize_ns && !work->period.has_end) {
        end_ns = difference(end_ns, finalize_ns);
        end_ns = entry_into(trace, PROPERTY_IN_FINALIZE, &entry_ns) ? lesser(end_ns, entry_ns) : end_ns;
        period_end(&work->period, end_ns, finalize_ns);
    }
}

void reading_add_totals(reading *work, const dumpi_trace *trace, const dumpi_totals *totals) {
    work->masks |= dumpi_totals_mask(totals);
    bool is_timed = dumpi_totals_mask(totals) & DUMPI_HAS_WALL_TIME,
         is_alone = !dumpi_totals_thread_at(totals, 1);
    const dumpi_total_thread *thread = dumpi_totals_thread_at(totals, 0);
    /* With one thread, the selected calls are all its own. */
    profile_thread *sole = work->choice->calls_text && thread && is_alone
                               ? &reading_thread(work, thread->thread)->sums
                               : &(profile_thread){0};
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++) {
        if (work->choice->skipped[row->signature->label])
            continue;
        add_row(work, row, is_timed);
        sole->count += row->count;
        add_to(&sole->time_ns, is_region_edge(row->signature) ? 0 : row->time_ns);
    }
    for (size_t i = 0; (thread = dumpi_totals_thread_at(totals, i)); i++)
        add_thread(work, thread, is_timed, is_alone);
    const dumpi_call_mark *call;
    for (size_t i = 0; (call = dumpi_totals_unreturned_at(totals, i)); i++)
        add_unreturned(work, call, is_timed);
    if (work->slices && !work->choice->calls_text)
        time_slices_add_totals(work->slices, totals);
    cpu_use_add_totals(&work->own.use, totals);
    stretches_add_totals(&work->code, totals);
    int64_t start_ns, end_ns;
    if (dumpi_trace_totals_span(trace, &start_ns, &end_ns))
        add_period(work, trace, totals, start_ns, end_ns);
}
