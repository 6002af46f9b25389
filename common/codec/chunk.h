/* One flush: a stretch of the body, and the extension entries that belong to it. */
#ifndef DUMPI_CODEC_CHUNK_H
#define DUMPI_CODEC_CHUNK_H

#include "base/bytes.h"

enum { CHUNK_ENTRY_SIZE = 88, COUNTS_ENTRY_SIZE = 26 };
enum { CHUNK_CHECKPOINT = 1 << 0 };

typedef struct chunk {
    uint64_t body_offset, body_length;
    uint64_t extension_offset, extension_length;
    uint64_t first_call, calls;
    int64_t first_end_ns, last_end_ns; /* the range of its calls' wall times at return, uncorrected */
    int16_t cpu_era, wall_era;         /* stored seconds count from the bias plus 65536 times this */
    uint32_t flags;
    uint64_t body_checksum, extension_checksum;
} chunk;

/* How often one function was called, and how many of those calls the file holds. */
typedef struct call_count {
    uint64_t called, in_body, in_extension;
    uint64_t folded;
} call_count;

uint8_t *chunk_encode(uint8_t *at, const chunk *piece);
void chunk_decode(cursor *in, chunk *out);

#endif
