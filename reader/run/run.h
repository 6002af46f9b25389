/* The inside of a dumpi_run. */
#ifndef DUMPI_RUN_RUN_H
#define DUMPI_RUN_RUN_H

#include "base/arena.h"
#include <dumpi/reader.h>
#include <pthread.h>

struct dumpi_run {
    dumpi_run_info info;
    dumpi_run_file *files;
    bool named_by_rank; /* its files are PREFIX-RANK.bin */
    arena storage;
    /* Filled in by the first trace that needs it, so that a run can be shared as a constant. NULL in a run
     * whose ranks keep their own clocks. */
    struct run_clocks *clocks;
};

/* Puts a trace of the run on the run's clock. A failure closes the trace. */
typedef dumpi_result trace_aligner(const dumpi_run *run, dumpi_trace **trace, dumpi_error *err);

typedef struct run_clocks {
    trace_aligner *align;
    pthread_mutex_t lock;
    struct alignment *found; /* in `storage` */
    arena storage;
} run_clocks;

dumpi_result run_open(const char *path, trace_aligner *align, dumpi_run **out, dumpi_error *err);

/* Compares two of its files. */
int run_by_rank(const void *left, const void *right);
/* NULL if the rank has none. */
const dumpi_run_file *run_file_of(const dumpi_run *run, uint32_t rank);
/* As dumpi_run_open_rank(), but it compares no clocks. */
dumpi_result run_open_rank(const dumpi_run *run, uint32_t rank, dumpi_view view, dumpi_trace **out,
                           dumpi_error *err);

/* Fills an empty run from any path that dumpi_run_open() takes. */
dumpi_result locate_run(dumpi_run *run, const char *path, dumpi_error *err);

#endif
