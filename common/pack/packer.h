/* Writes a packed file front to back. Functions return false with errno set. A packet that was not written
 * whole is overwritten by the next. */
#ifndef DUMPI_PACK_PACKER_H
#define DUMPI_PACK_PACKER_H

#include "codec/chunk.h"
#include "pack/catalog.h"
#include "pack/columns.h"

typedef struct packer {
    int fd; /* open for reading and writing; the caller closes it */
    packet_origin origin;
    int32_t wall_bias;
    packet next; /* the position, sequence number, offsets and call number of the next packet */
    uint64_t split;
    buffer pending; /* bytes of the main stream that are in no packet yet */
    buffer payload, whole;
    compressor *tool;
    column_encoder *columns;
} packer;

/* Fails as compressor_open() does. `origin` and `wall_bias` are set before the first packet is written, and
 * so is `fd`. */
dumpi_result packer_open(columns_style style, packer **out, dumpi_error *err);
/* Accepts NULL. */
void packer_free(packer *out);

/* Goes on after a packet that is in the file, and forgets what follows it. */
void packer_resume(packer *out, const packet *last);

/* Bytes of the main stream that are no chunk. packer_flush() ends their last packet. */
bool packer_bytes(packer *out, const void *bytes, size_t length);
bool packer_flush(packer *out);

/* Uses all of `piece` but its offsets and checksums. `first_start_ns` may be NULL if the chunk's eras apply
 * to all its calls. */
bool packer_chunk(packer *out, const chunk *piece, const uint8_t *body, const uint8_t *entries,
                  const int64_t *first_start_ns);

/* The chunks' entries belong after the bytes so far. */
void packer_place_entries(packer *out);

/* Writes the index, and ends the file there. */
bool packer_finish(packer *out);

#endif
