/* The short way from the bytes of a record to a callback. It does in one step what decoding in the stored
 * view and arguments_fill() do in two, for records of numbers with the usual prefix. */
#ifndef DUMPI_CLASSIC_DIRECT_H
#define DUMPI_CLASSIC_DIRECT_H

#include "classic/arguments.h"
#include "codec/classic_decode.h"

/* Fills `members` from the fields that follow the prefix at `start`, with arrays from `pool`. Returns the
 * record's end, or NULL on any failure. */
typedef const uint8_t *(*direct_filler)(const uint8_t *start, const uint8_t *end, void *members, arena *pool);

/* By label; NULL for the records that must go the long way. */
extern const direct_filler direct_fillers[DUMPI_END_OF_STREAM] HIDDEN;

SPECIALIZED dumpi_clock direct_clock(const uint8_t *at, int32_t bias) {
    return (dumpi_clock){(int32_t)((uint32_t)bias + load_u16(at)), (int32_t)load_u32(at + 2)};
}

SPECIALIZED dumpi_time direct_time(const uint8_t *at, int32_t bias) {
    return (dumpi_time){direct_clock(at, bias), direct_clock(at + PREFIX_TIME_SIZE, bias)};
}

#endif
