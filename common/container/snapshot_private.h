/* What the parts of a snapshot share: snapshot.c reads the log, snapshot_ring.c the flight recorder's ring,
 * snapshot_tail.c the threads' buffers, and snapshot_sums.c their sums. */
#ifndef DUMPI_CONTAINER_SNAPSHOT_PRIVATE_H
#define DUMPI_CONTAINER_SNAPSHOT_PRIVATE_H

#include "container/live.h"
#include "container/merge.h"
#include "container/snapshot.h"

/* A range of the .live file: mapped memory, or a slot. */
typedef struct region {
    uint32_t type;
    uint64_t address, offset, size;
} region;

/* One thread's memory, copied at one moment. */
typedef struct stage_copy {
    stage_status status;
    uint8_t *memory;   /* NULL if there is nothing to flush */
    uint64_t offset;   /* of that memory in the file */
    uint64_t logged;   /* boundaries that the log says are flushed */
    uint64_t in_file;  /* boundaries that the memory has in the file too; the rest end a fold */
    buffer unreturned; /* a chunk entry and an extension entry for each */
} stage_copy;

struct snapshot {
    source live;
    uint32_t version; /* of the .live file */
    int32_t wall_bias;
    uint64_t log_end;
    dumpi_error damage; /* why the log ends early, if it does */
    char trouble[LIVE_TROUBLE_SIZE];
    bool is_behind; /* the process has only copied its memory here now and then */
    buffer regions; /* of region */
    buffer stages;  /* of stage_copy */
    buffer listed;  /* of snapshot_chunk: those that follow the log's own */
    buffer memory;  /* their HOME_MEMORY parts */
    buffer paths;   /* the last that were staged */
    path_extent paths_extent;
    buffer totals; /* as in a fact */
    buffer block_storage;
    uint64_t next_call;
    int16_t cpu_era, wall_era;
    call_count *counts; /* by label */
};

#define ITEMS_OF(type, list) ((type *)(void *)(list).bytes)
#define COUNT_IN(type, list) ((list).length / sizeof(type))

/* Takes in a flushed chunk's counts, and what it says of the stages. */
void snapshot_account(snapshot *shot, const logged_chunk *logged);

/* The offset in the file of memory that the job had mapped, or 0. */
uint64_t snapshot_locate(const snapshot *shot, const void *address, uint64_t length);

/* Copies a stage's open fold as it was at `state`. False if it has none. */
bool snapshot_copy_fold(const snapshot *shot, const region *range, uint64_t state, open_fold *out);
dumpi_result snapshot_copy_totals(snapshot *shot, dumpi_error *err);
/* A call is counted just after it is committed, and the process may have died in between. */
void snapshot_raise_counts(snapshot *shot);

dumpi_result snapshot_list_ring(snapshot *shot, dumpi_error *err);
dumpi_result snapshot_copy_stages(snapshot *shot, bool with_unreturned, dumpi_error *err);
dumpi_result snapshot_list_tail(snapshot *shot, dumpi_error *err);

#endif
