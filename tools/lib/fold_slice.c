#include "lib/fold_slice.h"

/* From the start of a fold. */
typedef struct cut {
    int64_t from_ns, to_ns, span_ns;
} cut;

static int64_t part_before(int64_t amount, int64_t ns, int64_t span_ns) {
    return ns >= span_ns ? amount : (int64_t)((double)amount * (double)ns / (double)span_ns + 0.5);
}

static int64_t part_of(cut taken, int64_t amount) {
    return part_before(amount, taken.to_ns, taken.span_ns) -
           part_before(amount, taken.from_ns, taken.span_ns);
}

static int64_t offset_in(int64_t ns, int64_t start_ns, int64_t span_ns) {
    return ns <= start_ns
               ? 0
               : (int64_t)((uint64_t)ns - (uint64_t)start_ns < (uint64_t)span_ns ? difference(ns, start_ns)
                                                                                 : span_ns);
}

static void take_parts(const dumpi_fold *whole, cut taken, fold_slice *out) {
    dumpi_fold *fold = &out->fold;
    for (size_t i = 0; i < whole->part_count; i++) {
        dumpi_fold_part part = whole->parts[i];
        part.count = (uint64_t)part_of(taken, (int64_t)part.count);
        part.time_ns = part_of(taken, part.time_ns);
        part.cpu_ns = part_of(taken, part.cpu_ns);
        part.longest_ns = lesser(part.longest_ns, part.time_ns);
        if (!part.count && !part.time_ns && !part.cpu_ns)
            continue;
        out->parts[fold->part_count++] = part;
        fold->calls += part.count;
        fold->polls += part.signature->poll_param >= 0 ? part.count : 0;
        fold->time_ns += part.time_ns;
        fold->cpu_ns += part.cpu_ns;
    }
}

bool fold_slice_of(const dumpi_call *call, time_window window, fold_slice *out) {
    const dumpi_fold *whole = call->fold;
    if (!(call->mask & DUMPI_HAS_WALL_TIME) && (window.from_ns != INT64_MIN || window.to_ns != INT64_MAX))
        return false;
    /* One that takes no time, as after rounding, lies in the window that begins with it. */
    int64_t start_ns = dumpi_call_earliest_ns(call), span_ns = greater(whole->span_ns, 1);
    cut taken = {offset_in(window.from_ns, start_ns, span_ns), offset_in(window.to_ns, start_ns, span_ns),
                 span_ns};
    if (taken.from_ns >= taken.to_ns)
        return false;
    out->start_ns = start_ns;
    add_to(&out->start_ns, taken.from_ns);
    out->fold = (dumpi_fold){.span_ns = part_of(taken, whole->span_ns),
                             .cpu_span_ns = part_of(taken, whole->cpu_span_ns),
                             .long_gap_ns = part_of(taken, whole->long_gap_ns),
                             .long_gap_cpu_ns = part_of(taken, whole->long_gap_cpu_ns),
                             .parts = out->parts};
    take_parts(whole, taken, out);
    out->fold.long_gaps =
        (uint64_t)lesser(part_of(taken, (int64_t)whole->long_gaps), (int64_t)out->fold.polls + 1);
    return true;
}

int64_t fold_part_offset(const dumpi_fold *fold, size_t index) {
    int64_t ns =
        span_of(fold->time_ns, fold->span_ns) * (int64_t)(index + 1) / (int64_t)(fold->part_count + 1);
    for (size_t i = 0; i < index; i++)
        ns += fold->parts[i].time_ns;
    return ns;
}

dumpi_call fold_part_as_call(const dumpi_call *end, const fold_slice *slice, size_t index) {
    static const dumpi_value no_args[DUMPI_MAX_ARGS];
    const dumpi_fold *fold = &slice->fold;
    const dumpi_fold_part *part = &fold->parts[index];
    int64_t offset_ns = fold_part_offset(fold, index);
    dumpi_call call = {.signature = part->signature,
                       .args = no_args,
                       .thread = end->thread,
                       .mask = end->mask & (uint8_t)~DUMPI_HAS_COUNTERS,
                       .start_ns = slice->start_ns,
                       .end_ns = slice->start_ns,
                       .cpu_end_ns = part->cpu_ns,
                       .site = part->site,
                       .path = part->path};
    add_to(&call.start_ns, lesser(offset_ns, fold->span_ns));
    add_to(&call.end_ns, lesser(offset_ns + part->time_ns, fold->span_ns));
    return call;
}
