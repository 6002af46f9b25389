/* A number as a symbol, which says how large it is and compresses well, and loose bits, which do not. */
#ifndef DUMPI_PACK_NUMBER_H
#define DUMPI_PACK_NUMBER_H

#include "base/bytes.h"
#include "base/compiler.h"

/* Steps are nanoseconds, with this many bits after the point. */
enum { STEP_BITS = 16, STEP_ONE = 1 << STEP_BITS };
enum { SYMBOLS = 256, SYMBOL_ESCAPE = 255, REST_BITS = 4, REST_BIAS = 8, ESCAPE_BYTES = 8 };

/* A range of symbols. Each power of two is divided into 2^precision classes. */
typedef struct symbol_range {
    unsigned first, classes, precision;
    bool is_negative, is_relative;
} symbol_range;

enum { SPAN_FORWARD, SPAN_BACKWARD, CPU_ALONE, CPU_MORE, CPU_LESS };
static const symbol_range symbol_ranges[] = {
    [SPAN_FORWARD] = {0, 216, 3, false, false}, [SPAN_BACKWARD] = {216, 32, 0, true, false},
    [CPU_ALONE] = {0, 84, 2, false, false},     [CPU_MORE] = {84, 84, 2, false, true},
    [CPU_LESS] = {168, 84, 2, true, true},
};

SPECIALIZED uint64_t steps_to_ns(uint64_t steps, uint64_t step) {
    return (steps * step + STEP_ONE / 2) >> STEP_BITS;
}

/* Bits, lowest first. Needs 8 bytes of room beyond those that it fills. */
typedef struct bit_writer {
    uint8_t *at;
    uint64_t held;
    unsigned count;
} bit_writer;

/* At most 32 bits. */
SPECIALIZED void bits_put(bit_writer *out, uint64_t bits, unsigned count) {
    out->held |= bits << out->count;
    out->count += count;
    uint64_t bytes = htole64(out->held);
    memcpy(out->at, &bytes, sizeof bytes);
    out->at += out->count / 8;
    out->held >>= out->count & ~7U;
    out->count %= 8;
}

enum { BITS_PER_LOAD = 57 };

/* At least that many of its low bits are the next ones. Reads 8 bytes. */
SPECIALIZED uint64_t bits_peek(const uint8_t *bytes, size_t position) {
    uint64_t word;
    memcpy(&word, bytes + position / 8, sizeof word);
    return le64toh(word) >> position % 8;
}

SPECIALIZED uint64_t bits_take(const uint8_t *bytes, size_t *position, unsigned count) {
    uint64_t word = bits_peek(bytes, *position);
    *position += count;
    return word & ((UINT64_C(1) << count) - 1);
}

#endif
