#include "trace/summed.h"

#include "base/error.h"
#include "container/totals.h"
#include "trace/trace.h"

static dumpi_totals_kind kind_of(const char *property) {
    static const char *const values[] = {[DUMPI_TOTALS_ONLY] = PROFILE_ONLY,
                                         [DUMPI_TOTALS_BESIDE_RING] = PROFILE_BESIDE_RING,
                                         [DUMPI_TOTALS_AFTER_MAX_SIZE] = PROFILE_AFTER_MAX_SIZE,
                                         [DUMPI_TOTALS_AFTER_FULL_DISK] = PROFILE_AFTER_FULL_DISK};
    for (size_t kind = DUMPI_TOTALS_ONLY; property && kind < COUNT_OF(values); kind++)
        if (strcmp(property, values[kind]) == 0)
            return (dumpi_totals_kind)kind;
    return DUMPI_TOTALS_NONE;
}

static uint8_t mask_of(const char *timestamp) {
    bool is_full = !timestamp || strcasecmp(timestamp, "full") == 0;
    return (is_full || strcasecmp(timestamp, "wall") == 0 ? DUMPI_HAS_WALL_TIME : 0) |
           (is_full || strcasecmp(timestamp, "cpu") == 0 ? DUMPI_HAS_CPU_TIME : 0);
}

bool summed_has_span(const total *item) {
    return item->key.kind == TOTAL_THREAD && item->value.sums[THREAD_CALLS] > 0;
}

static void widen(summed *sums, const total_value *thread) {
    int64_t end_ns = thread->most > thread->least ? thread->most : thread->least;
    sums->start_ns = sums->has_span && sums->start_ns < thread->least ? sums->start_ns : thread->least;
    sums->end_ns = sums->has_span && sums->end_ns > end_ns ? sums->end_ns : end_ns;
    sums->has_span = true;
}

dumpi_result summed_survey(dumpi_trace *trace, dumpi_error *err) {
    summed *sums = &trace->summed;
    if (sums->bytes.failed)
        return error_no_memory(err);
    trace->info.totals = kind_of(dumpi_trace_property(trace, PROPERTY_PROFILE));
    /* A copy in another format keeps the property and loses the totals, which must not stand for the ring. */
    if (trace->info.totals == DUMPI_TOTALS_BESIDE_RING && !sums->bytes.length)
        trace->info.totals = DUMPI_TOTALS_NONE;
    if (!trace->info.totals) {
        buffer_free(&sums->bytes);
        return DUMPI_OK;
    }
    sums->mask = mask_of(dumpi_trace_property(trace, "setting.timestamp"));
    cursor in = cursor_over(sums->bytes.bytes, sums->bytes.length);
    for (total item; totals_next(&in, &item);) {
        if (item.key.kind == TOTAL_CALLS)
            counts_add_summed(trace, item.key.label, (uint64_t)item.value.sums[CALLS_COUNT]);
        if (summed_has_span(&item))
            widen(sums, &item.value);
    }
    const label_count *counts = (const void *)trace->counts.bytes;
    for (size_t i = 0; i < trace->counts.length / sizeof *counts; i++)
        trace->info.summed_calls += dumpi_trace_calls_summed(trace, counts[i].label);
    return in.overrun ? facts_damaged(trace, err, "the totals are malformed") : DUMPI_OK;
}

int64_t summed_time(const dumpi_trace *trace, int64_t local_ns) {
    return trace->corrects ? clock_correct(&trace->clock, local_ns) : local_ns;
}

bool dumpi_trace_totals_span(const dumpi_trace *trace, int64_t *start_ns, int64_t *end_ns) {
    const summed *sums = &trace->summed;
    bool is_known = sums->has_span && sums->mask & DUMPI_HAS_WALL_TIME;
    *start_ns = is_known ? summed_time(trace, sums->start_ns) : 0;
    *end_ns = is_known ? summed_time(trace, sums->end_ns) : 0;
    return is_known;
}

const void *dumpi_trace_stored_totals(const dumpi_trace *trace, size_t *length) {
    *length = trace->summed.bytes.length;
    return trace->summed.bytes.bytes;
}

/* Such a call has no classic record, so none lies before the last chunk that has one. A call that was left
 * from its error handler has simply failed. */
bool summed_find_unreturned(const dumpi_trace *trace, buffer *marks) {
    if (!trace->info.totals || !trace->chunked || !trace->chunks.count)
        return true;
    size_t first = trace->chunks.count - 1;
    while (first && !supply_place(&trace->chunks, first)->piece.body_length)
        first--;
    dumpi_trace *twin = trace_open_twin(trace);
    if (!twin)
        return false;
    twin->walk.first_chunk = first;
    twin->walk.is_limited = false;
    dumpi_trace_rewind(twin);
    uint64_t number = supply_place(&trace->chunks, first)->piece.first_call - trace->info.first_call;
    dumpi_result result;
    for (const dumpi_call *call; (result = dumpi_trace_next(twin, &call, NULL)) == DUMPI_OK; number++) {
        dumpi_call_mark mark = {call->signature, call->start_ns, call->start_ns, call->site,
                                number,          call->thread,   call->path};
        if (call->flags & DUMPI_IS_UNFINISHED && !call->error_class)
            buffer_append(marks, &mark, sizeof mark);
        else
            marks->length = 0;
    }
    trace_close_twin(twin);
    return result != DUMPI_ENOMEM && !marks->failed;
}
