/* Merges the threads' committed calls by return time into chunks. */
#ifndef DUMPI_CONTAINER_MERGE_H
#define DUMPI_CONTAINER_MERGE_H

#include "base/buffer.h"
#include "codec/chunk.h"
#include "codec/extension.h"
#include "container/stage.h"

/* What one stage has to flush. */
typedef struct lane {
    uint8_t *body;
    const uint8_t *extension; /* the boundaries lie just below it */
    uint64_t first;           /* the number of the buffer's first boundary */
    uint64_t next, end;       /* the boundaries to flush; merging advances `next` */
    uint32_t id;
    int16_t cpu_era, wall_era;
    stage_status *status;
} lane;

/* `memory` is the stage's buffer, or a copy of it. Leaves out boundaries later than `cutoff`. */
lane lane_of(stage_status *status, uint8_t *memory, stamp cutoff);
/* Whether the boundaries of a copy lie inside its buffer. */
bool lane_is_sound(const lane *source);

/* In the log, the calls in folds have the places from TALLY_SIZE on, by label. */
enum { TALLY_SIZE = 2 * DUMPI_LABEL_LIMIT, FOLDED_LABELS = DUMPI_LABEL_LARGE };

/* A chunk in memory. Its offsets and the number of its first call are still to be set. */
typedef struct batch {
    chunk piece;
    const uint8_t *body, *extension;
    const uint32_t *tally;  /* calls at [2 * label] in the body and [2 * label + 1] in the extension */
    unsigned tally_length;  /* the rest of it is zeros */
    const uint64_t *folded; /* FOLDED_LABELS counts of the calls in its folds, or NULL if it has none */
} batch;

/* The paths of the calls since the last entry of paths, and where the next belongs. */
typedef struct path_column {
    uint16_t numbers[PATHS_PER_ENTRY];
    unsigned count;
    int32_t only_before; /* the path of all calls of the last entry, or -1 */
    uint32_t anchor;
    size_t entries_length;
} path_column;

/* Start from zeros and set `wall_bias`. */
typedef struct merger {
    int32_t wall_bias;
    bool is_in_order;    /* may be set if no lane's times step back */
    bool qualifies_next; /* the next record is to get MASK_QUALIFIED */
    int16_t cpu_era, wall_era;
    buffer body, extension, heap_items;
    path_column paths;
    uint32_t tally[TALLY_SIZE];
    unsigned tallied_labels; /* their bits together, so none is higher */
    bool has_folds;
    uint64_t folded[FOLDED_LABELS];
} merger;

typedef enum merge_result { MERGE_BATCH, MERGE_DONE, MERGE_NO_MEMORY } merge_result;

/* The next chunk, valid until the next call. There are several only if the lanes' eras differ. */
merge_result merge_next(merger *state, lane *lanes, size_t count, batch *out);
void merger_free(merger *state);

#endif
