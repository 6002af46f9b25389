/* The layout of a .live file: a header, then blocks. docs/live-format.md explains it. */
#ifndef DUMPI_CONTAINER_LIVE_H
#define DUMPI_CONTAINER_LIVE_H

#include "base/source.h"
#include "codec/chunk.h"
#include "container/prologue.h"

enum { LIVE_HEADER_SIZE = 512, LIVE_TROUBLE_AT = 32, LIVE_TROUBLE_SIZE = LIVE_HEADER_SIZE - LIVE_TROUBLE_AT };
enum { BLOCK_HEAD_SIZE = 32 };

typedef enum block_type {
    BLOCK_CHUNK = 1,
    BLOCK_FACT = 2,
    BLOCK_STAGE = 3,  /* mapped memory that starts with a stage_header */
    BLOCK_MEMORY = 4, /* other mapped memory */
    BLOCK_SLOT = 5,   /* a part of the flight recorder's ring, holding chunk blocks */
    BLOCK_OWNER = 6,  /* the process that writes the file */
    BLOCK_TOTALS = 7  /* mapped memory that holds totals */
} block_type;

void live_header_encode(uint8_t header[LIVE_HEADER_SIZE], const prologue *head);
/* `trouble` gets the reason why recording stopped, or "". `native` says whether the mapped memory has this
 * machine's byte order and pointer size. */
dumpi_result live_header_read(const source *in, const prologue *head, char trouble[LIVE_TROUBLE_SIZE],
                              uint32_t *version, bool *native, dumpi_error *err);

/* A block is a head, a description that the head's checksum covers, and data that it does not. */
typedef struct block {
    uint32_t type;
    cursor description;
    uint64_t data_offset, end;
} block;

/* Empties `out` and leaves room for the head. The caller appends the description. */
void block_begin(buffer *out);
void block_seal(buffer *out, block_type type, uint64_t data_length);

/* DUMPI_ECUT if it does not end by `limit`, DUMPI_EDAMAGED if it is no block. The description lies in
 * `storage`. */
dumpi_result block_read(const source *in, uint64_t offset, uint64_t limit, buffer *storage, block *out,
                        dumpi_error *err);

/* The description of a chunk block. Its data are the extension entries, then in a slot also the records. */
typedef struct logged_chunk {
    uint64_t sequence;
    chunk piece;
    cursor flushed; /* varint pairs: a stage's id, and the number of its boundaries flushed */
    cursor tally;   /* varint pairs: a place in a batch's tally, and its count */
} logged_chunk;

bool logged_chunk_decode(const block *holder, logged_chunk *out);

#endif
