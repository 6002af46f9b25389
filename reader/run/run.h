/* The inside of a dumpi_run. */
#ifndef DUMPI_RUN_RUN_H
#define DUMPI_RUN_RUN_H

#include "base/arena.h"
#include <dumpi/reader.h>

struct dumpi_run {
    dumpi_run_info info;
    dumpi_run_file *files;
    bool named_by_rank; /* its files are PREFIX-RANK.bin */
    arena storage;
};

/* Fills an empty run from any path that dumpi_run_open() takes. */
dumpi_result locate_run(dumpi_run *run, const char *path, dumpi_error *err);

#endif
