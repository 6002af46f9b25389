/* Goes through a trace chunk by chunk, and merges each one's records with its extension entries. */
#ifndef DUMPI_STREAM_WALK_H
#define DUMPI_STREAM_WALK_H

#include "codec/decoder.h"
#include "codec/extension.h"
#include "stream/span.h"
#include "stream/supply.h"

/* Start from {0} and set the members up to `path_count`. */
typedef struct walk {
    const supply *chunks;
    decoder *dec;
    record_span *ahead; /* it ends at the next entry's anchor, and counts the calls of this chunk */
    int32_t cpu_bias, wall_bias;
    size_t slice; /* if not 0, it verifies a chunk and then holds only about so many bytes of each part */
    bool
        drops_bytes; /* walk_drop_bytes() follows soon, so until then it keeps a chunk that it has verified */
    size_t first_chunk; /* where a rewind leads */
    bool is_limited;    /* it ends before `end_chunk`, and leaves a lost end to those that go on from there */
    size_t end_chunk;
    const uint64_t *sites; /* by path, with 0 for none; NULL if the calls are to get no paths */
    uint16_t path_count;

    dumpi_definition_handler on_definition;
    void *context;
    uint64_t wanted_kinds;

    size_t next_chunk;
    const chunk *piece; /* that it is in, or NULL */
    bool has_entry, has_fold, ended;
    chunk_bytes bytes;
    size_t body_start, entries_start; /* of those bytes, in the chunk's parts */
    size_t anchor;                    /* of the next entry, or the end of the records */
    size_t entry_offset, entry_end;   /* of the next entry */
    size_t skipped_offset;            /* of the entries just before it that nobody wants */
    uint16_t paths[PATHS_PER_ENTRY];  /* by the call's place in the chunk */
} walk;

/* Gives its path to the call that was just taken. */
SPECIALIZED void walk_add_path(const walk *place, uint64_t calls_before, dumpi_call *call) {
    call->path = place->paths[calls_before % PATHS_PER_ENTRY];
    call->site = place->sites[call->path];
}

/* The offset of the next record, in the file that holds its chunk. */
uint64_t walk_position(const walk *place);

/* Leaves the next call in the decoder. */
dumpi_result walk_step(walk *place, dumpi_error *err);

#define WALK_ALL_KINDS UINT64_MAX
_Static_assert(DUMPI_KIND_LIMIT < 64, "a set of kinds has a bit for each, and one for all unknown ones");

/* Definitions are decoded, and given to `handler` if there is one, where `kinds` has the bit of their kind.
 * Others may be passed over unread: programs that make a datatype for each message have many. */
void walk_on_definition(walk *place, dumpi_definition_handler handler, void *context, uint64_t kinds);

void walk_rewind(walk *place);
double walk_progress(const walk *place);
/* Frees the slices that it holds, and keeps its place. */
void walk_drop_bytes(walk *place);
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
