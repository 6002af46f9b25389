/* Copies one rank's trace without some of its calls or measurements. */
#ifndef DUMPI_CLASSIC_COPY_FILTER_H
#define DUMPI_CLASSIC_COPY_FILTER_H

#include "pass/parallel.h"

typedef struct filter {
    bool dropped[DUMPI_LABEL_LIMIT];
    uint8_t dropped_parts; /* DUMPI_HAS_* */
} filter;

/* Writes a new file at `path`, which messages call `shown_path`. False, with a message, on any failure. */
bool filter_copy(const filter *rules, const char *original, const char *path, const char *shown_path,
                 parallel_turn *turn);

#endif
