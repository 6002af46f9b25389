/* XXH3, 64 bits, seed 0. */
#ifndef DUMPI_BASE_CHECKSUM_H
#define DUMPI_BASE_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

uint64_t checksum_of(const void *bytes, size_t length);
/* For checksum_of() alone, which asks the processor first. */
uint64_t checksum_with_avx2(const void *bytes, size_t length);
uint64_t checksum_with_avx512(const void *bytes, size_t length);

static inline bool checksum_matches(const void *bytes, size_t length, uint64_t expected) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    expected = checksum_of(bytes, length); /* or a fuzzer would never get past one */
#endif
    return checksum_of(bytes, length) == expected;
}

/* The same sum over bytes that come in pieces. */
typedef struct checksum_stream checksum_stream;
checksum_stream *checksum_begin(void); /* NULL without memory */
void checksum_add(checksum_stream *stream, const void *bytes, size_t length);
/* The sum so far. The stream then starts afresh. */
uint64_t checksum_take(checksum_stream *stream);
void checksum_free(checksum_stream *stream);

#endif
