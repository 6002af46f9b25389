/* dumpi_trace_next(). Each record of numbers has a quick reader, which is straight-line code that calls
 * nothing. Whatever that does not expect goes to the general one. */
#include "trace/trace.h"

#include "codec/classic_fields.h"
#include "codec/tables.h"
#include "layouts.h"

NOT_INLINED static dumpi_result correct_times(dumpi_trace *trace) {
    dumpi_call *call = &trace->decoder.call;
    call->start_ns = clock_correct_next(&trace->clock, call->start_ns);
    call->end_ns = clock_correct_next(&trace->clock, call->end_ns);
    return DUMPI_OK;
}

static dumpi_result read_generally(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err) {
    decoder *dec = &trace->decoder;
    trace->ahead.quick_end = 0;
    dumpi_result result = trace_step(trace, err);
    *out = result ? NULL : &dec->call;
    if (result) {
        usual_prefix_expect_none(&trace->expected);
        return result;
    }
    bool classic = !(dec->call.flags & DUMPI_IS_EXTENDED);
    if (trace->unwraps && classic)
        mender_unwrap(&trace->mender, &dec->call);
    if (trace->mends && classic)
        mender_mend(dec);
    /* In these two cases the other calls' times are on another scale than those of the records. */
    if (!classic && (dec->stored || trace->unwraps))
        usual_prefix_expect_none(&trace->expected);
    else
        usual_prefix_expect(&trace->expected, &dec->call, trace->info.cpu_bias, trace->info.wall_bias);
    if (!trace->corrects || !(dec->call.mask & DUMPI_HAS_WALL_TIME))
        return DUMPI_OK;
    if (dec->call.fold)
        clock_correct_fold(&trace->clock, dec->call.start_ns, &dec->fold);
    return correct_times(trace);
}

/* Being cold, it moves the quick readers' exits out of their way. */
COLD static dumpi_result give_up(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err) {
    return read_generally(trace, out, err);
}

/* A record in an expected second needs no unwrapping. */
READS_USUAL_PREFIX SPECIALIZED dumpi_result read_quickly(dumpi_trace *trace, const dumpi_call **out,
                                                         dumpi_error *err, const uint8_t *start,
                                                         const layout *plan, unsigned label) {
    decoder *dec = &trace->decoder;
    if (UNLIKELY(!usual_prefix_take_times(&trace->expected, start, &dec->call)))
        return give_up(trace, out, err);
    dec->call.thread = load_u16(start + PREFIX_LEAST);
    arena pool = arena_borrow(&dec->scratch);
    const uint8_t *after =
        classic_take_known_fields(dec, &pool, plan, start + PREFIX_USUAL_SIZE, trace->ahead.stop);
    if (UNLIKELY(!after))
        return give_up(trace, out, err);
    trace->ahead.at = after;
    if (LIKELY(trace->walk.sites))
        walk_add_path(&trace->walk, trace->ahead.calls, &dec->call);
    trace->ahead.calls++;
    dec->call.signature = signature_table[label];
    *out = &dec->call;
    if (UNLIKELY(trace->mends))
        mender_mend_known(dec, plan);
    return UNLIKELY(trace->corrects) ? correct_times(trace) : DUMPI_OK;
}

#define DEFINE_READER(name)                                                                                  \
    READS_USUAL_PREFIX static dumpi_result read_##name(dumpi_trace *trace, const dumpi_call **out,           \
                                                       dumpi_error *err, const uint8_t *start) {             \
        return read_quickly(trace, out, err, start, &layout_##name, DUMPI_CALL_##name);                      \
    }
NUMERIC_RECORDS(DEFINE_READER)

typedef dumpi_result (*quick_reader)(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err,
                                     const uint8_t *start);
#define LIST_READER(name) [DUMPI_CALL_##name] = read_##name,
static const quick_reader quick_readers[DECODER_CLASSIC_LABELS] = {NUMERIC_RECORDS(LIST_READER)};

SPECIALIZED dumpi_result read_by_label(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err) {
    const uint8_t *start = trace->ahead.at;
    size_t label = load_u16(start);
    if (UNLIKELY(label >= DECODER_CLASSIC_LABELS || !quick_readers[label]))
        return give_up(trace, out, err);
    return quick_readers[label](trace, out, err, start);
}

/* Quick readers leave alone what is the same in all their calls, so that is set again after a general one. */
NOT_INLINED static dumpi_result resume_or_read_generally(dumpi_trace *trace, const dumpi_call **out,
                                                         dumpi_error *err) {
    if (!span_holds(&trace->ahead, PREFIX_USUAL_SIZE) || !trace->expected.mask ||
        !usual_prefix_applies(&trace->decoder))
        return read_generally(trace, out, err);
    trace->ahead.quick_end = (uintptr_t)trace->ahead.stop - PREFIX_USUAL_SIZE + 1;
    prefix_begin_call(&trace->decoder.call, trace->expected.mask, 0);
    return read_by_label(trace, out, err);
}

dumpi_result dumpi_trace_next(dumpi_trace *trace, const dumpi_call **out, dumpi_error *err) {
    return LIKELY((uintptr_t)trace->ahead.at < trace->ahead.quick_end)
               ? read_by_label(trace, out, err)
               : resume_or_read_generally(trace, out, err);
}
