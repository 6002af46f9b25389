/* Reading thousands of traces at once, and one trace at two places. */
#include "trace/trace.h"

#include "base/prefetch.h"
#include <stdlib.h>

enum {
    MOST_KEPT_OPEN = 32,
    ALL_SLICES = 64 << 20, /* bytes, of each part of a chunk */
    SMALLEST_SLICE = 4 << 10,
    PACKED_SLICE = 64 << 10,
    TURN_SLICE = 64 << 10,
    LARGEST_SLICE = 512 << 10 /* above this, whole chunks take no more */
};

void trace_share_resources(dumpi_trace *trace, size_t count) {
    if (trace->shot && count > MOST_KEPT_OPEN)
        live_file_spare_memory(trace);
    if (trace->shot)
        snapshot_keep_only_memory(trace->shot);
    if (count > MOST_KEPT_OPEN) {
        input_park(&trace->bin);
        /* A running job removes that file when it ends. */
        if (!trace_may_be_running(trace) || count > 8 * MOST_KEPT_OPEN)
            input_park(&trace->live);
    }
    size_t slice = ALL_SLICES / (count ? count : 1);
    /* Each slice costs the restoring of a whole packet. */
    if (trace->bin.packed && slice < PACKED_SLICE) {
        trace->bin.packed->is_frugal = true;
        slice = PACKED_SLICE;
    }
    if (slice < LARGEST_SLICE)
        trace->walk.slice = trace->window.slice = slice > SMALLEST_SLICE ? slice : SMALLEST_SLICE;
}

dumpi_trace *trace_open_twin(const dumpi_trace *original) {
    dumpi_trace *twin = malloc(sizeof *twin);
    if (!twin)
        return NULL;
    *twin = *original;
    twin->walk.bytes = (chunk_bytes){0};
    twin->window.bytes = (buffer){0};
    trace_start_decoding(twin, original->decoder.counter_count, original->decoder.stored);
    dumpi_trace_rewind(twin);
    dumpi_trace_on_definition(twin, NULL, NULL);
    return twin;
}

void trace_close_twin(dumpi_trace *twin) {
    if (!twin)
        return;
    walk_free(&twin->walk);
    window_free(&twin->window);
    decoder_free(&twin->decoder);
    free(twin);
}

void trace_take_long_turns(dumpi_trace *trace) {
    trace->walk.drops_bytes = true;
    if (trace->walk.slice && trace->walk.slice < TURN_SLICE)
        trace->walk.slice = TURN_SLICE;
}

void trace_end_turn(dumpi_trace *trace) {
    if (trace->chunked && trace->walk.slice)
        walk_drop_bytes(&trace->walk);
}

void trace_prefetch_state(const dumpi_trace *trace) {
    enum { USUAL_ARGS = 8 };
    prefetch(trace, offsetof(dumpi_trace, decoder.args) + USUAL_ARGS * sizeof(dumpi_value));
    prefetch(&trace->decoder.stored, 1);
    prefetch(&trace->clock, sizeof trace->clock.recent + CACHE_LINE - 1);
}

void trace_prefetch_records(const dumpi_trace *trace) {
    enum { FEW_RECORDS = 1024, FEW_ELEMENTS = 448 };
    prefetch(trace->ahead.at, FEW_RECORDS);
    prefetch(trace->decoder.scratch.bytes, FEW_ELEMENTS);
}
