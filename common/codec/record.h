/* A call on its way into a trace. The tracer keeps the calls that have not returned in this form in the .live
 * file, so a change of layout is a change of that file's format. */
#ifndef DUMPI_CODEC_RECORD_H
#define DUMPI_CODEC_RECORD_H

#include "base/bytes.h"
#include "base/compiler.h"
#include <dumpi/call.h>

#define NS_PER_SECOND INT64_C(1000000000)

/* A time as whole seconds since the bias, times 2^32, plus nanoseconds. Stamps compare like times, and their
 * low 48 bits are the classic encoding, so the tracer never divides. The top 16 bits are the era. */
typedef int64_t stamp;

static inline stamp stamp_of(int64_t ns, int32_t bias) {
    int64_t seconds = ns / NS_PER_SECOND - (ns % NS_PER_SECOND < 0);
    return (stamp)((uint64_t)(seconds - bias) << 32 | ((uint64_t)ns - (uint64_t)seconds * NS_PER_SECOND));
}

static inline int64_t stamp_in_ns(stamp time, int32_t bias) {
    return ((time >> 32) + bias) * NS_PER_SECOND + (time & UINT32_MAX);
}

/* In ns. It wraps, since a file's stamps can be anything. */
static inline int64_t stamp_since(stamp later, stamp earlier) {
    return (int64_t)((uint64_t)stamp_in_ns(later, 0) - (uint64_t)stamp_in_ns(earlier, 0));
}

static inline int16_t stamp_era(stamp time) {
    return (int16_t)(time >> 48);
}

enum {
    RECORD_UNFINISHED = 1 << 0,
    RECORD_MUTED = 1 << 1 /* filtered out: never to be written */
};

typedef struct record {
    uint16_t label;
    uint8_t mask, flags;
    uint32_t present;
    stamp cpu_start, wall_start, cpu_end, wall_end;
    uint32_t thread;
    uint16_t depth, counter_count;
    int32_t error_class, error_code;
    uint64_t site;
    const int64_t *counters;
    dumpi_value args[DUMPI_MAX_ARGS];
    uint16_t path; /* version 1 of the .live file has all before it */
} record;

/* Without counters, and with the two bytes that put_stamp() spills. */
enum { PREFIX_BOUND = 5 + 24 + 2 };

/* Writes six bytes, and two more that the next field overwrites. */
static inline uint8_t *put_stamp(uint8_t *at, stamp time) {
    return put_u64(at, (uint64_t)time << 16) - 2;
}

/* The start of a record, up to the counters. */
SPECIALIZED uint8_t *record_put_prefix(uint8_t *at, const record *call, uint16_t label, uint8_t mask) {
    at = put_u32(at, (uint32_t)label << 16 | (uint32_t)mask << 8) - 1;
    if (LIKELY(mask & DUMPI_HAS_THREAD))
        at = put_u16(at, (uint16_t)call->thread);
    if (LIKELY(mask & DUMPI_HAS_CPU_TIME))
        at = put_stamp(put_stamp(at, call->cpu_start), call->cpu_end);
    if (LIKELY(mask & DUMPI_HAS_WALL_TIME))
        at = put_stamp(put_stamp(at, call->wall_start), call->wall_end);
    return at;
}

static inline size_t record_prefix_bound(const record *call) {
    return PREFIX_BOUND + 1 + 16 * (size_t)call->counter_count;
}

/* The same with the call's own label and mask, and the counters. */
uint8_t *record_put_start(uint8_t *at, const record *call);

/* Where an encoded call goes: either or both of the body and the extension stream. */
typedef struct record_room {
    size_t body, extension;
} record_room;

/* The most bytes that record_encode() writes. */
record_room record_bound(const record *call);

/* Appends the call at `*body` and `*extension` and advances them. `anchor` is the offset of `*body`. */
void record_encode(const record *call, uint8_t **body, uint8_t **extension, uint32_t anchor);

#endif
