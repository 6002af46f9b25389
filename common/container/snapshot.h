/* An unfinished trace as it stands at one moment, read from its .live file. The job may still be running. */
#ifndef DUMPI_CONTAINER_SNAPSHOT_H
#define DUMPI_CONTAINER_SNAPSHOT_H

#include "base/source.h"
#include "codec/chunk.h"
#include "container/fact.h"
#include "container/prologue.h"

typedef struct snapshot snapshot;

typedef enum chunk_home {
    HOME_TRACE, /* at its offset in the .bin */
    HOME_LIVE,  /* at its offset in the .live */
    HOME_MEMORY /* at its offset in snapshot_memory() */
} chunk_home;

typedef struct snapshot_chunk {
    chunk piece;
    chunk_home body_home, extension_home;
    /* Where the .live file has parts that are in memory, or 0. There the records lack MASK_QUALIFIED. */
    uint64_t body_original, extension_original;
    bool is_unsummed; /* such an original stands in, so the checksums do not apply */
} snapshot_chunk;

/* A result other than DUMPI_OK ends the walk and is passed on. */
typedef dumpi_result (*chunk_visitor)(void *context, const snapshot_chunk *found, dumpi_error *err);
typedef dumpi_result (*fact_visitor)(void *context, const fact *found, dumpi_error *err);

/* `head` is the prologue of the .bin beside it. The walks below read from `live`, so keep its file open.
 * `with_unreturned` adds the calls that the threads are in. Messages do not name the file. */
dumpi_result snapshot_take(const source *live, const prologue *head, bool with_unreturned, snapshot **out,
                           dumpi_error *err);
void snapshot_free(snapshot *shot);
/* For a job that has died: leaves the threads' buffers in the .live file, as far as their chunks need no
 * merging. Chunks that were listed before are void. False without memory, and then nothing has changed. */
bool snapshot_leave_buffers_in_file(snapshot *shot);
/* Frees the counts and what only the walks need. */
void snapshot_keep_only_memory(snapshot *shot);

/* Every chunk in order: those flushed, then the threads' buffers, then the unreturned calls. */
dumpi_result snapshot_each_chunk(snapshot *shot, chunk_visitor visit, void *context, dumpi_error *err);
dumpi_result snapshot_each_fact(snapshot *shot, fact_visitor visit, void *context, dumpi_error *err);
source snapshot_memory(const snapshot *shot);
/* DUMPI_LABEL_LIMIT entries, by label. */
call_count *snapshot_counts(snapshot *shot);

#endif
