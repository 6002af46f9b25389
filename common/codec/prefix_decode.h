/* What the two decoders share: their failures, and the label, mask, thread, times and counters of a call. */
#ifndef DUMPI_CODEC_PREFIX_DECODE_H
#define DUMPI_CODEC_PREFIX_DECODE_H

#include "codec/decoder.h"

enum {
    PREFIX_MASK_AT = 2,
    PREFIX_LEAST = 3,
    PREFIX_TIME_SIZE = 6,
    PREFIX_USUAL_MASK = DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME | DUMPI_HAS_WALL_TIME,
    PREFIX_USUAL_CPU_AT = PREFIX_LEAST + 2,
    PREFIX_USUAL_WALL_AT = PREFIX_USUAL_CPU_AT + 2 * PREFIX_TIME_SIZE,
    PREFIX_USUAL_SIZE = PREFIX_USUAL_WALL_AT + 2 * PREFIX_TIME_SIZE,
    PREFIX_PUBLIC_MASK = PREFIX_USUAL_MASK | DUMPI_HAS_COUNTERS | DUMPI_HAS_STATUSES
};

static inline decode_result decode_invalid(decoder *dec, const char *fault) {
    dec->fault = fault;
    return DECODE_INVALID;
}

static inline decode_result decode_unknown(decoder *dec, unsigned label) {
    dec->failed_label = label;
    return DECODE_UNKNOWN_LABEL;
}

/* Whether fewer than `size` bytes are left; if so, notes how many are missing. */
SPECIALIZED bool decode_lacks(decoder *dec, const uint8_t *at, const uint8_t *end, uint64_t size) {
    if (LIKELY(size <= (size_t)(end - at)))
        return false;
    dec->missing = size - (size_t)(end - at);
    return true;
}

SPECIALIZED size_t prefix_size(unsigned mask) {
    return PREFIX_LEAST + (mask & DUMPI_HAS_THREAD ? 2U : 0) +
           (mask & DUMPI_HAS_CPU_TIME ? 2U * PREFIX_TIME_SIZE : 0) +
           (mask & DUMPI_HAS_WALL_TIME ? 2U * PREFIX_TIME_SIZE : 0);
}

/* Starts a call, but for its times. */
SPECIALIZED void prefix_begin(decoder *dec, const uint8_t *start, bool has_thread) {
    dumpi_call *call = &dec->call;
    call->thread = has_thread ? load_u16(start + PREFIX_LEAST) : 0;
    call->mask = start[PREFIX_MASK_AT] & PREFIX_PUBLIC_MASK;
    call->flags = 0;
    call->depth = 0;
    call->counter_count = 0;
    call->error_class = call->error_code = 0;
    call->site = 0;
    arena_reset(&dec->scratch);
}

/* Starts a call from any prefix, and moves `*at` past it. */
decode_result prefix_decode(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base);

#endif
