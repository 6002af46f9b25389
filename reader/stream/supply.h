/* Where a trace's chunks lie. It hands them out as verified bytes in memory, and knows nothing of records. */
#ifndef DUMPI_STREAM_SUPPLY_H
#define DUMPI_STREAM_SUPPLY_H

#include "codec/chunk.h"
#include "file/input.h"
#include <stdatomic.h>

typedef struct chunk_place {
    chunk piece;
    const input *body_input, *extension_input;
    bool is_unsummed;        /* it has no checksums but those of its packets */
    atomic_bool is_verified; /* by a walk in slices, perhaps a twin's on another thread */
} chunk_place;

/* Why chunks are missing after the last. */
typedef struct supply_loss {
    dumpi_result result; /* DUMPI_OK if none are */
    const input *in;
    const char *cause;
} supply_loss;

/* Start from {0}. */
typedef struct supply {
    buffer places; /* of chunk_place */
    size_t count;
    supply_loss loss;
} supply;

/* One chunk's bytes. Start from {0}; each load reuses the memory. */
typedef struct chunk_bytes {
    buffer body, extension;
} chunk_bytes;

/* Appends a chunk, if its ranges lie in their files and can hold its calls. */
dumpi_result supply_add(supply *chunks, const chunk_place *place, dumpi_error *err);

static inline chunk_place *supply_place(const supply *chunks, size_t index) {
    return (chunk_place *)(void *)chunks->places.bytes + index;
}

dumpi_result supply_load(const supply *chunks, size_t index, chunk_bytes *into, dumpi_error *err);
dumpi_result supply_load_extension(const supply *chunks, size_t index, buffer *into, dumpi_error *err);

void supply_free(supply *chunks);

#endif
