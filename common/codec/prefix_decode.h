/* What the two decoders share: their failures, and the label, mask, thread, times and counters of a call. */
#ifndef DUMPI_CODEC_PREFIX_DECODE_H
#define DUMPI_CODEC_PREFIX_DECODE_H

#include "codec/decoder.h"

enum {
    PREFIX_MASK_AT = 2,
    PREFIX_LEAST = 3,
    PREFIX_TIME_SIZE = 6,
    PREFIX_USUAL_MASK = DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME | DUMPI_HAS_WALL_TIME,
    PREFIX_USUAL_SIZE = PREFIX_LEAST + 2 + 4 * PREFIX_TIME_SIZE,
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

SPECIALIZED int64_t prefix_time(const uint8_t *at, int64_t base_ns) {
    return base_ns + load_u16(at) * NS_PER_SECOND + load_u32(at + 2);
}

SPECIALIZED size_t prefix_size(unsigned mask) {
    return PREFIX_LEAST + (mask & DUMPI_HAS_THREAD ? 2U : 0) +
           (mask & DUMPI_HAS_CPU_TIME ? 2U * PREFIX_TIME_SIZE : 0) +
           (mask & DUMPI_HAS_WALL_TIME ? 2U * PREFIX_TIME_SIZE : 0);
}

/* Starts a call from the prefix_size() bytes of `start`. `parts` is its mask, as a constant if possible. */
SPECIALIZED void prefix_load(decoder *dec, const uint8_t *start, unsigned parts, time_base base) {
    dumpi_call *call = &dec->call;
    const uint8_t *cpu = start + prefix_size(parts & DUMPI_HAS_THREAD);
    const uint8_t *wall = start + prefix_size(parts & (DUMPI_HAS_THREAD | DUMPI_HAS_CPU_TIME));
    call->thread = parts & DUMPI_HAS_THREAD ? load_u16(start + PREFIX_LEAST) : 0;
    call->mask = start[PREFIX_MASK_AT] & PREFIX_PUBLIC_MASK;
    call->flags = 0;
    call->depth = 0;
    call->counter_count = 0;
    call->cpu_start_ns = parts & DUMPI_HAS_CPU_TIME ? prefix_time(cpu, base.cpu_ns) : 0;
    call->cpu_end_ns = parts & DUMPI_HAS_CPU_TIME ? prefix_time(cpu + PREFIX_TIME_SIZE, base.cpu_ns) : 0;
    call->start_ns = parts & DUMPI_HAS_WALL_TIME ? prefix_time(wall, base.wall_ns) : 0;
    call->end_ns = parts & DUMPI_HAS_WALL_TIME ? prefix_time(wall + PREFIX_TIME_SIZE, base.wall_ns) : 0;
    call->error_class = call->error_code = 0;
    call->site = 0;
    arena_reset(&dec->scratch);
}

/* Starts a call from any prefix, and moves `*at` past it. */
decode_result prefix_decode(decoder *dec, const uint8_t **at, const uint8_t *end, time_base base);

#endif
