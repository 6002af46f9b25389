/* XXH3, 64 bits, seed 0. */
#ifndef DUMPI_BASE_CHECKSUM_H
#define DUMPI_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint64_t checksum_of(const void *bytes, size_t length);

/* The same sum over bytes that come in pieces. */
typedef struct checksum_stream checksum_stream;
checksum_stream *checksum_begin(void); /* NULL without memory */
void checksum_add(checksum_stream *stream, const void *bytes, size_t length);
/* The sum so far. The stream then starts afresh. */
uint64_t checksum_take(checksum_stream *stream);
void checksum_free(checksum_stream *stream);

#endif
