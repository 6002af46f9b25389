#include "classic/feed.h"

#include "base/error.h"
#include "classic/requests.h"

void feed_begin(feed *calls, dumpi_trace *trace) {
    calls->trace = trace;
    stand_ins_begin(&calls->newer, trace);
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const chunk *piece = &supply_place(&trace->chunks, i)->piece;
        calls->has_eras |= piece->cpu_era || piece->wall_era;
    }
    feed_rewind(calls);
}

void feed_rewind(feed *calls) {
    dumpi_trace_rewind(calls->trace);
    stand_ins_rewind(&calls->newer);
    calls->end_ns = calls->cpu_end_ns = 0;
    calls->given = 0;
    calls->err.result = DUMPI_OK;
}

void feed_free(feed *calls) {
    stand_ins_free(&calls->newer);
}

static void add_era(int64_t *start_ns, int64_t *end_ns, int64_t shift_ns) {
    bool straddles = *start_ns > *end_ns;
    *start_ns = time_plus(*start_ns, straddles ? shift_ns - ERA_NS : shift_ns);
    *end_ns = time_plus(*end_ns, shift_ns);
}

/* Stored seconds wrap after 18 hours, and no simulator survives time that runs backwards. */
static void unwrap_times(decoder *dec) {
    dumpi_call *call = &dec->call;
    if (call->mask & DUMPI_HAS_CPU_TIME)
        add_era(&call->cpu_start_ns, &call->cpu_end_ns,
                dec->extension_base.cpu_ns - dec->classic_base.cpu_ns);
    if (call->mask & DUMPI_HAS_WALL_TIME)
        add_era(&call->start_ns, &call->end_ns, dec->extension_base.wall_ns - dec->classic_base.wall_ns);
}

/* Calls must not overlap, so a nested one takes no time, and comes before the call that it was in. */
static void place_in_time(feed *calls, dumpi_call *call) {
    if (call->depth) {
        call->start_ns = call->end_ns = call->mask & DUMPI_HAS_WALL_TIME ? calls->end_ns : 0;
        call->cpu_start_ns = call->cpu_end_ns = call->mask & DUMPI_HAS_CPU_TIME ? calls->cpu_end_ns : 0;
    } else {
        calls->end_ns = call->end_ns;
        calls->cpu_end_ns = call->cpu_end_ns;
    }
}

/* Whether the decoder's call is to be given as it is. If not, what replaces it is in the queue. */
static bool passes(feed *calls) {
    decoder *dec = &calls->trace->decoder;
    dumpi_call *call = &dec->call;
    if (call->flags & DUMPI_IS_UNFINISHED)
        return false;
    if (calls->has_eras && !(call->flags & DUMPI_IS_EXTENDED))
        unwrap_times(dec);
    place_in_time(calls, call);
    calls->replaced = *call;
    if (!(call->flags & DUMPI_IS_EXTENDED))
        return !requests_rewrite(&calls->newer, call);
    stand_in_for(&calls->newer, call);
    return false;
}

/* The first of a call's replacements takes all its time, and the others follow at its end. */
static dumpi_result give_queued(feed *calls) {
    decoder *dec = &calls->trace->decoder;
    buffer *queue = &calls->newer.queue;
    dumpi_call *timed = &calls->replaced;
    const uint8_t *at = queue->bytes + calls->given;
    if (calls->given) {
        timed->start_ns = timed->end_ns;
        timed->cpu_start_ns = timed->cpu_end_ns;
        for (size_t i = 0; i < timed->counter_count; i++)
            dec->counters[2 * i] = dec->counters[2 * i + 1];
    }
    decode_result decoded = classic_decode(dec, &at, queue->bytes + queue->length);
    if (decoded)
        return error_set(&calls->err, DUMPI_EFORMAT, "%s: %s has no classic form: %s",
                         calls->trace->info.path, timed->signature->name, decoder_explain(dec, decoded));
    calls->given = (size_t)(at - queue->bytes);
    if (calls->given == queue->length)
        calls->given = queue->length = 0;
    dumpi_call decoded_call = dec->call;
    dec->call = *timed;
    dec->call.signature = decoded_call.signature;
    dec->call.present = decoded_call.present;
    return DUMPI_OK;
}

static dumpi_result advance(feed *calls) {
    stand_ins *newer = &calls->newer;
    while (!newer->queue.length) {
        dumpi_result result = trace_step(calls->trace, &calls->err);
        if (result)
            return result;
        bool unchanged = passes(calls);
        if (stand_ins_failed(newer))
            return error_no_memory(&calls->err);
        if (unchanged)
            return DUMPI_OK;
    }
    return give_queued(calls);
}

const dumpi_call *feed_next(feed *calls) {
    dumpi_result result = advance(calls);
    record_span *ahead = &calls->trace->ahead;
    ahead->quick_end = 0;
    if (!result && !calls->has_eras && !calls->newer.queue.length && !calls->newer.known.request_count &&
        span_holds(ahead, PREFIX_USUAL_SIZE) && usual_prefix_applies(&calls->trace->decoder))
        ahead->quick_end = (uintptr_t)ahead->stop - PREFIX_USUAL_SIZE + 1;
    calls->err.result = result == DUMPI_END ? DUMPI_OK : result;
    return result ? NULL : &calls->trace->decoder.call;
}
