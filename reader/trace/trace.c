#include "trace/trace.h"

#include "base/error.h"

void dumpi_trace_rewind(dumpi_trace *trace) {
    walk_rewind(&trace->walk);
    window_rewind(&trace->window);
    trace->mender = (mender){0};
}

double dumpi_trace_progress(const dumpi_trace *trace) {
    return trace->chunked ? walk_progress(&trace->walk) : window_progress(&trace->window);
}

void dumpi_trace_on_definition(dumpi_trace *trace, dumpi_definition_handler handler, void *context) {
    walk_on_definition(&trace->walk, handler, context, handler ? WALK_ALL_KINDS : 0);
}

const dumpi_trace_info *dumpi_trace_describe(const dumpi_trace *trace) {
    return &trace->info;
}

dumpi_result dumpi_trace_type_sizes(dumpi_trace *trace, const int32_t **sizes, size_t *count,
                                    dumpi_error *err) {
    *sizes = NULL;
    *count = 0;
    if (trace->shot && !trace->type_sizes.length) {
        dumpi_result result = live_file_find_type_sizes(trace, err);
        if (result)
            return result;
    }
    if (trace->type_sizes.failed)
        return error_no_memory(err);
    *sizes = (const void *)trace->type_sizes.bytes;
    *count = trace->type_sizes.length / sizeof **sizes;
    return DUMPI_OK;
}

int64_t dumpi_trace_correct_time(const dumpi_trace *trace, int64_t local_ns) {
    return clock_correct(&trace->clock, local_ns);
}

bool dumpi_trace_in_checkpoint(const dumpi_trace *trace) {
    return walk_in_checkpoint(&trace->walk);
}

int64_t dumpi_trace_calendar_time(const dumpi_trace *trace, int64_t wall_ns) {
    int64_t corrected_ns = trace->view == DUMPI_VIEW_TRUE ? wall_ns : clock_correct(&trace->clock, wall_ns);
    const char *epoch = dumpi_trace_property(trace, PROPERTY_CLOCK_EPOCH);
    int64_t epoch_ns = trace->clock.epoch_ns;
    if (!trace->clock.has_epoch && (!epoch || !clock_parse(epoch, &epoch_ns, 1)))
        epoch_ns = time_since((int64_t)((uint64_t)trace->info.start_time * NS_PER_SECOND),
                              clock_correct(&trace->clock, trace->info.wall_bias * NS_PER_SECOND));
    return time_plus(corrected_ns, epoch_ns);
}
