/* How many bytes a call's arguments stand for. */
#ifndef DUMPI_RULES_SIZES_H
#define DUMPI_RULES_SIZES_H

#include "rules/call_meaning.h"

enum { SIZE_UNKNOWN = -1, DATATYPE_NULL = 1 };

/* The most that one operation is believed to move, so that sums of sizes cannot overflow soon. */
#define LARGEST_SIZE (INT64_C(1) << 56)

static inline int64_t size_times(int64_t size, int64_t count) {
    int64_t product;
    if (count == 0)
        return 0;
    return size < 0 || count < 0 || __builtin_mul_overflow(size, count, &product) || product > LARGEST_SIZE
               ? SIZE_UNKNOWN
               : product;
}

static inline int64_t size_plus(int64_t size, int64_t more) {
    return size < 0 || more < 0 || size + more > LARGEST_SIZE ? SIZE_UNKNOWN : size + more;
}

/* Whether a one-sided transfer has a message in that direction, be it an empty one. */
static inline bool transfer_goes(dumpi_pattern pattern, dumpi_direction direction) {
    return direction == DUMPI_OUTWARD ? pattern != DUMPI_PATTERN_GET
                                      : pattern != DUMPI_PATTERN_PUT && pattern != DUMPI_PATTERN_ACCUMULATE;
}

/* How many times it moves its count of elements in that direction. */
static inline int64_t transfer_copies(const dumpi_call *call, const call_meaning *meaning,
                                      dumpi_direction direction) {
    enum { NO_OP = 15 };
    uint8_t pattern = call->signature->pattern;
    if (direction == DUMPI_INWARD)
        return transfer_goes(pattern, direction);
    bool only_reads = pattern == DUMPI_PATTERN_GET ||
                      (pattern == DUMPI_PATTERN_FETCH && call_number(call, meaning->op, 0) == NO_OP);
    return only_reads ? 0 : pattern == DUMPI_PATTERN_SWAP ? 2 : 1;
}

/* The elements that the call sends or has room for. With no count, it is one. */
static inline int64_t call_elements(const dumpi_call *call, const call_meaning *meaning,
                                    dumpi_direction direction) {
    unsigned count = meaning->counts[direction];
    return count == NO_PARAM ? 1 : call_number(call, count, -1);
}

#endif
