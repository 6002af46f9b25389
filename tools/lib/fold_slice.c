#include "lib/fold_slice.h"

#include "codec/fold_part.h"

/* A stretch of something that is `whole` long. */
typedef struct cut {
    int64_t from, to, whole;
} cut;

static int64_t part_before(int64_t amount, int64_t place, int64_t whole) {
    return place >= whole ? amount : (int64_t)((double)amount * (double)place / (double)whole + 0.5);
}

static cut cut_of(cut taken, int64_t amount) {
    return (cut){part_before(amount, taken.from, taken.whole), part_before(amount, taken.to, taken.whole),
                 amount};
}

static int64_t part_of(cut taken, int64_t amount) {
    cut found = cut_of(taken, amount);
    return found.to - found.from;
}

static int64_t offset_in(int64_t ns, int64_t start_ns, int64_t span_ns) {
    uint64_t offset_ns = ns > start_ns ? (uint64_t)ns - (uint64_t)start_ns : 0;
    return offset_ns < (uint64_t)span_ns ? (int64_t)offset_ns : span_ns;
}

static void take_part(fold_slice *out, dumpi_fold_part part, cut times) {
    cut calls = cut_of(times, (int64_t)part.count);
    if (calls.from == calls.to)
        return;
    part.count = (uint64_t)(calls.to - calls.from);
    part.time_ns = part_of(calls, part.time_ns);
    part.cpu_ns = part_of(calls, part.cpu_ns);
    part.longest_ns = lesser(part.longest_ns, part.time_ns);
    fold_add_part(&out->fold, out->parts, part);
}

void fold_slice_of(const dumpi_call *end, time_window window, const bool *skipped, fold_slice *out) {
    const dumpi_fold *whole = end->fold;
    /* One that takes no time lies in the window that begins with it. */
    int64_t start_ns = dumpi_call_earliest_ns(end), span_ns = greater(whole->span_ns, 1);
    cut times = {offset_in(window.from_ns, start_ns, span_ns),
                 offset_in(greater(window.from_ns, window.to_ns), start_ns, span_ns), span_ns};
    out->start_ns = start_ns;
    add_to(&out->start_ns, times.from);
    out->cpu_start_ns =
        difference(end->cpu_start_ns, whole->cpu_span_ns - cut_of(times, whole->cpu_span_ns).from);
    out->fold = (dumpi_fold){.span_ns = part_of(times, whole->span_ns),
                             .cpu_span_ns = part_of(times, whole->cpu_span_ns),
                             .long_gap_ns = part_of(times, whole->long_gap_ns),
                             .long_gap_cpu_ns = part_of(times, whole->long_gap_cpu_ns)};
    for (const dumpi_fold_part *part = whole->parts; part < whole->parts + whole->part_count; part++)
        if (!skipped || !skipped[part->signature->label])
            take_part(out, *part, times);
    out->fold.long_gaps =
        (uint64_t)lesser(part_of(times, (int64_t)whole->long_gaps), (int64_t)out->fold.polls + 1);
}

dumpi_call fold_part_as_call(const dumpi_call *end, const fold_slice *slice, size_t index) {
    static const dumpi_value no_args[DUMPI_MAX_ARGS];
    const dumpi_fold_part *part = &slice->parts[index];
    dumpi_call call = {.signature = part->signature,
                       .args = no_args,
                       .thread = end->thread,
                       .mask = end->mask & (uint8_t)~DUMPI_HAS_COUNTERS,
                       .start_ns = slice->start_ns,
                       .end_ns = slice->start_ns,
                       .cpu_start_ns = slice->cpu_start_ns,
                       .cpu_end_ns = slice->cpu_start_ns,
                       .site = part->site,
                       .path = part->path};
    add_to(&call.end_ns, part->time_ns);
    add_to(&call.cpu_end_ns, part->cpu_ns);
    return call;
}

dumpi_call fold_part_as_span(const dumpi_call *end, const fold_slice *slice, size_t index) {
    const dumpi_fold *fold = &slice->fold;
    int64_t offset_ns =
        span_of(fold->time_ns, fold->span_ns) * (int64_t)(index + 1) / (int64_t)(fold->part_count + 1);
    for (size_t i = 0; i < index; i++)
        offset_ns += fold->parts[i].time_ns;
    dumpi_call call = fold_part_as_call(end, slice, index);
    call.end_ns = call.start_ns;
    add_to(&call.start_ns, lesser(offset_ns, fold->span_ns));
    add_to(&call.end_ns, lesser(offset_ns + fold->parts[index].time_ns, fold->span_ns));
    return call;
}
