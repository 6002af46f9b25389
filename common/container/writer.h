/* Writes one rank's trace from calls in memory, through the same code as the tracer. */
#ifndef DUMPI_CONTAINER_WRITER_H
#define DUMPI_CONTAINER_WRITER_H

#include "container/fact.h"
#include "container/prologue.h"

typedef struct writer writer;

typedef struct writer_options {
    size_t buffer_size;  /* bytes per chunk, about; 0 for the default */
    uint64_t keep_bytes; /* as the flight recorder; 0 keeps everything */
    bool packed;
    bool is_private; /* only its owner may read it */
} writer_options;

/* Creates `path`, which ends in ".bin" and must not exist, and the .live file beside it. `options` may be
 * NULL. */
dumpi_result writer_open(const char *path, const prologue *head, const writer_options *options, writer **out,
                         dumpi_error *err);

/* Appends a call as the true view gives it, with uncorrected times. With DUMPI_HAS_COUNTERS it has as many
 * counters as the prologue names. A path stands for the site as well. The calls in its fold count as made. */
dumpi_result writer_call(writer *out, const dumpi_call *call, dumpi_error *err);
dumpi_result writer_define(writer *out, const dumpi_definition *definition, dumpi_error *err);
/* FACT_FOLDED is left out, since the writer counts the folds itself. */
dumpi_result writer_fact(writer *out, const fact *item, dumpi_error *err);
/* Frames and paths are each numbered from 1, and written in that order. FACT_ADDRESS locates a frame's site.
 */
dumpi_result writer_frame(writer *out, uint32_t number, uint32_t caller, uint64_t site, uint64_t function,
                          unsigned flags, dumpi_error *err);
dumpi_result writer_path(writer *out, uint32_t path, uint32_t frame, dumpi_error *err);
/* Counts calls that were made but are not in the trace. */
void writer_count_skipped(writer *out, unsigned label, uint64_t calls);

/* Each of these three frees the writer. Finishes the file; `ending` may be NULL. */
dumpi_result writer_close(writer *out, const char *ending, dumpi_error *err);
/* Leaves both files as a killed job would. */
void writer_abandon(writer *out);
/* Removes both files. */
void writer_discard(writer *out);

#endif
