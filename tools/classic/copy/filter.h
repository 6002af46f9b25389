/* Copies one rank's trace without some of its calls or measurements. */
#ifndef DUMPI_CLASSIC_COPY_FILTER_H
#define DUMPI_CLASSIC_COPY_FILTER_H

#include "pass/loop.h"

typedef struct filter {
    bool dropped[DUMPI_LABEL_LIMIT];
    uint8_t dropped_parts; /* DUMPI_HAS_* */
} filter;

/* Writes a new file at `path`, which messages call `shown_path`. An error is left in the piece. */
void filter_copy(const filter *rules, const char *original, const char *path, const char *shown_path,
                 loop_piece *piece);

#endif
