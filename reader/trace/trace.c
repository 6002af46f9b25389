#include "trace/trace.h"

#include "base/error.h"

static void correct_times(dumpi_trace *trace) {
    dumpi_call *call = &trace->decoder.call;
    call->start_ns = clock_correct(&trace->clock, call->start_ns);
    call->end_ns = clock_correct(&trace->clock, call->end_ns);
}

SPECIALIZED dumpi_result give_usual_call(dumpi_trace *trace, const dumpi_call **out) {
    *out = &trace->decoder.call;
    if (trace->mends)
        mender_mend(&trace->mender, &trace->decoder);
    if (trace->corrects)
        correct_times(trace);
    return DUMPI_OK;
}

__attribute__((noinline)) static dumpi_result next_with_care(dumpi_trace *trace, const dumpi_call **out,
                                                             dumpi_error *err) {
    decoder *dec = &trace->decoder;
    bool reads_definitions = trace->walk.on_definition || trace->bin.log;
    if (!reads_definitions && walk_skip_definition(&trace->walk, DUMPI_KIND_LIMIT) &&
        walk_glide(&trace->walk, dec))
        return give_usual_call(trace, out);
    dumpi_result result = trace_step(trace, err);
    *out = result ? NULL : &dec->call;
    if (result)
        return result;
    bool classic = !(dec->call.flags & DUMPI_IS_EXTENDED);
    if (trace->unwraps && classic)
        mender_unwrap(&trace->mender, dec);
    if (trace->mends && classic)
        mender_mend_each(&trace->mender, dec);
    if (trace->corrects && dec->call.mask & DUMPI_HAS_WALL_TIME)
        correct_times(trace);
    return DUMPI_OK;
}

dumpi_result dumpi_trace_next(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err) {
    return LIKELY(trace_glide(trace)) ? give_usual_call(trace, out) : next_with_care(trace, out, err);
}

void dumpi_trace_rewind(dumpi_trace *trace) {
    walk_rewind(&trace->walk);
    window_rewind(&trace->window);
    mender_rewind(&trace->mender);
}

double dumpi_trace_progress(const dumpi_trace *trace) {
    return trace->chunked ? walk_progress(&trace->walk) : window_progress(&trace->window);
}

void dumpi_trace_on_definition(dumpi_trace *trace, dumpi_definition_handler handler, void *context) {
    trace->walk.on_definition = handler;
    trace->walk.context = context;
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
    const char *epoch = dumpi_trace_property(trace, "clock.epoch");
    int64_t epoch_ns;
    if (!epoch || !clock_parse(epoch, &epoch_ns, 1))
        epoch_ns = time_since((int64_t)((uint64_t)trace->info.start_time * NS_PER_SECOND),
                              clock_correct(&trace->clock, trace->info.wall_bias * NS_PER_SECOND));
    return time_plus(corrected_ns, epoch_ns);
}
