/* Goes through a trace chunk by chunk, and merges each one's records with its extension entries. */
#ifndef DUMPI_STREAM_WALK_H
#define DUMPI_STREAM_WALK_H

#include "codec/classic_decode.h"
#include "codec/extension.h"
#include "stream/supply.h"

/* Start from {0} and set the members up to `context`. */
typedef struct walk {
    const supply *chunks;
    int32_t cpu_bias, wall_bias;
    size_t slice; /* if not 0, it verifies a chunk and then holds only about so many bytes of each part */
    size_t first_chunk; /* where a rewind leads */
    bool is_limited;    /* it ends before `end_chunk`, and leaves a lost end to those that go on from there */
    size_t end_chunk;
    dumpi_definition_handler on_definition;
    void *context;

    const uint8_t *at, *stop; /* the records in memory, up to the next entry's anchor */
    uint64_t calls;           /* given from this chunk */
    size_t next_chunk;
    uint64_t chunk_offset; /* of its records */
    bool in_chunk, has_entry, ended;
    chunk_bytes bytes;
    size_t body_start, entries_start; /* of those bytes, in the chunk's parts */
    size_t anchor;                    /* of the next entry, or the end of the records */
    size_t entry_offset, entry_end;   /* of the next entry */
} walk;

/* The offset of the next record, in the file that holds its chunk. */
static inline uint64_t walk_position(const walk *place) {
    return place->chunk_offset + place->body_start +
           (place->at ? (size_t)(place->at - place->bytes.body.bytes) : 0);
}

/* Both leave the next call in the decoder. Where this returns false, walk_step() must follow. */
SPECIALIZED bool walk_glide(walk *place, decoder *dec) {
    if (UNLIKELY(!classic_decode_usual(dec, &place->at, place->stop)))
        return false;
    place->calls++;
    return true;
}

dumpi_result walk_step(walk *place, decoder *dec, dumpi_error *err);

/* Passes over a definition that comes next, unread, unless it is of the kind `wanted`. Programs that make a
 * datatype for each message have many. */
bool walk_skip_definition(walk *place, dumpi_kind wanted);

void walk_rewind(walk *place);
double walk_progress(const walk *place);
void walk_free(walk *place);

/* Whether the entry that is being given lies in a checkpoint. */
bool walk_in_checkpoint(const walk *place);

/* Passes the definitions of one chunk to `handler`. `bytes` is memory to reuse. */
dumpi_result walk_chunk_definitions(const supply *chunks, size_t index, buffer *bytes,
                                    dumpi_definition_handler handler, void *context, dumpi_error *err);
/* Passes every definition of the trace to `handler`, and reads no records. */
dumpi_result walk_definitions(const supply *chunks, dumpi_definition_handler handler, void *context,
                              dumpi_error *err);

#endif
