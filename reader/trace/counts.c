/* How often each function was called. */
#include "trace/trace.h"

#include <stdlib.h>

void counts_add(dumpi_trace *trace, unsigned label, call_count count) {
    label_count item = {label, count, 0};
    buffer_append(&trace->counts, &item, sizeof item);
}

static int by_label(const void *label, const void *item) {
    unsigned left = *(const unsigned *)label, right = ((const label_count *)item)->label;
    return (left > right) - (left < right);
}

static label_count *find(const dumpi_trace *trace, unsigned label) {
    size_t count = trace->counts.length / sizeof(label_count);
    return count ? bsearch(&label, trace->counts.bytes, count, sizeof(label_count), by_label) : NULL;
}

call_count counts_of(const dumpi_trace *trace, unsigned label) {
    const label_count *found = find(trace, label);
    return found ? found->count : (call_count){0};
}

void counts_take_folded(dumpi_trace *trace) {
    const label_count *told = (const void *)trace->folded.bytes;
    for (size_t i = 0; i < trace->folded.length / sizeof *told; i++) {
        label_count *found = find(trace, told[i].label);
        if (!found)
            continue;
        found->count.folded = told[i].count.folded;
        trace->info.folded_calls += told[i].count.folded;
    }
}

void counts_add_summed(dumpi_trace *trace, unsigned label, uint64_t calls) {
    label_count *found = find(trace, label);
    if (found)
        found->summed += calls;
}

uint64_t counts_lacking_with_totals(const dumpi_trace *trace, unsigned label, const buffer *unreturned) {
    bool is_beside_ring = trace->info.totals == DUMPI_TOTALS_BESIDE_RING;
    uint64_t left = is_beside_ring ? dumpi_trace_calls_made(trace, label)
                                   : dumpi_trace_calls_lacking(trace, label),
             known = dumpi_trace_calls_summed(trace, label);
    const dumpi_call_mark *marks = (const void *)unreturned->bytes;
    for (size_t i = 0; is_beside_ring && left > known && i < unreturned->length / sizeof *marks; i++)
        known += marks[i].signature->label == label;
    return left > known ? left - known : 0;
}

static uint32_t at_most_32_bits(uint64_t number) {
    return number > UINT32_MAX ? UINT32_MAX : (uint32_t)number;
}

void counts_to_footer(const dumpi_trace *trace, uint32_t footer[2][DUMPI_FOOTER_SLOTS]) {
    uint64_t all_called = 0, all_ignored = 0;
    for (unsigned label = 0; label < CLASSIC_LABELS; label++) {
        call_count count = layout_of(label) ? counts_of(trace, label) : (call_count){0};
        uint64_t ignored = count.called > count.in_body ? count.called - count.in_body : 0;
        footer[0][label] = at_most_32_bits(count.called);
        footer[1][label] = at_most_32_bits(ignored);
        all_called += count.called;
        all_ignored += ignored;
    }
    footer[0][CLASSIC_LABELS] = at_most_32_bits(all_called);
    footer[1][CLASSIC_LABELS] = at_most_32_bits(all_ignored);
}

uint64_t dumpi_trace_calls_made(const dumpi_trace *trace, unsigned label) {
    return counts_of(trace, label).called;
}

uint64_t dumpi_trace_calls_held(const dumpi_trace *trace, unsigned label) {
    call_count count = counts_of(trace, label);
    return count.in_body + count.in_extension;
}

uint64_t dumpi_trace_calls_folded(const dumpi_trace *trace, unsigned label) {
    return counts_of(trace, label).folded;
}

uint64_t dumpi_trace_calls_lacking(const dumpi_trace *trace, unsigned label) {
    call_count count = counts_of(trace, label);
    uint64_t kept = count.in_body + count.in_extension + count.folded;
    return count.called > kept ? count.called - kept : 0;
}

uint64_t dumpi_trace_calls_summed(const dumpi_trace *trace, unsigned label) {
    const label_count *found = find(trace, label);
    return found && found->summed <= INT64_MAX ? found->summed : 0;
}
