/* Decimal numbers without printf. Each function needs DIGITS_ROOM bytes at `at`, may scribble on all of them,
 * and returns the position after the number. */
#ifndef DUMPI_LIB_DIGITS_H
#define DUMPI_LIB_DIGITS_H

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum { DIGITS_ROOM = 32 };

#define DIGITS_EIGHT_ZEROS UINT64_C(0x3030303030303030)
#define NS_PER_SECOND INT64_C(1000000000)

/* The eight digits of a value below 10^8, a byte each, the first in the lowest byte. All are divided at once:
 * into halves, then pairs, then digits. */
static inline uint64_t digits_spread(uint32_t value) {
    uint64_t halves = value / 10000 | (uint64_t)(value % 10000) << 32;
    uint64_t hundreds = (halves * 10486 >> 20) & UINT64_C(0x0000007f0000007f);
    uint64_t pairs = hundreds | (halves - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & UINT64_C(0x000f000f000f000f);
    return tens | (pairs - 10 * tens) << 8;
}

static inline char *digits_store(char *at, uint64_t spread, unsigned skipped) {
    uint64_t text = htole64((spread | DIGITS_EIGHT_ZEROS) >> 8 * skipped);
    memcpy(at, &text, sizeof text);
    return at + 8 - skipped;
}

/* For a value below 10^8. */
static inline char *digits_short(char *at, uint32_t value) {
    if (value < 10) {
        *at = (char)('0' + value);
        return at + 1;
    }
    uint64_t spread = digits_spread(value);
    return digits_store(at, spread, (unsigned)__builtin_ctzll(spread) / 8);
}

static inline char *digits_unsigned(char *at, uint64_t value) {
    const uint64_t block = 100000000;
    if (value < block)
        return digits_short(at, (uint32_t)value);
    uint64_t high = value / block;
    if (high < block)
        at = digits_short(at, (uint32_t)high);
    else
        at = digits_store(digits_short(at, (uint32_t)(high / block)), digits_spread((uint32_t)(high % block)),
                          0);
    return digits_store(at, digits_spread((uint32_t)(value % block)), 0);
}

static inline uint64_t digits_magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

static inline char *digits_signed(char *at, int64_t value) {
    *at = '-';
    return digits_unsigned(at + (value < 0), digits_magnitude(value));
}

/* ".NNNNNNNNN", for a value below 10^9. */
static inline char *digits_fraction(char *at, uint32_t ns) {
    at[0] = '.';
    at[1] = (char)('0' + ns / 100000000);
    return digits_store(at + 2, digits_spread(ns % 100000000), 0);
}

/* Nanoseconds as "S.NNNNNNNNN". */
static inline char *digits_seconds(char *at, int64_t ns) {
    uint64_t magnitude = digits_magnitude(ns);
    *at = '-';
    at = digits_unsigned(at + (ns < 0), magnitude / NS_PER_SECOND);
    return digits_fraction(at, (uint32_t)(magnitude % NS_PER_SECOND));
}

#endif
