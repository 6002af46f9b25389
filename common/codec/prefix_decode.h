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

/* A stored time, as one number of 48 bits. Two bytes of the record come before any. */
SPECIALIZED uint64_t prefix_load_stamp(const uint8_t *time) {
    return load_u64(time - 2) & ((UINT64_C(1) << 48) - 1);
}

/* Sets all of a call but its function, arguments and times. */
SPECIALIZED void prefix_begin_call(dumpi_call *call, uint8_t mask, uint32_t thread) {
    /* Two wide stores, which the compiler does not find by itself. */
    memset((char *)call + offsetof(dumpi_call, mask), 0,
           offsetof(dumpi_call, counters) - offsetof(dumpi_call, mask));
    memset((char *)call + offsetof(dumpi_call, error_class), 0,
           offsetof(dumpi_call, site) + sizeof call->site - offsetof(dumpi_call, error_class));
    call->fold = NULL;
    call->mask = mask;
    call->thread = thread;
}

/* Starts a call from any prefix, and moves `*at` past it. */
decode_result prefix_decode(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base);

#endif
