/* Reads a .meta file, also as editors on other systems save it. */
#ifndef DUMPI_RUN_META_FILE_H
#define DUMPI_RUN_META_FILE_H

#include "base/arena.h"
#include <dumpi/reader.h>

/* Texts that the file lacks are "", and numbers 0. Only `size` must be there. */
typedef struct meta_file {
    uint32_t size;
    uint64_t run_id;
    int64_t start_time;
    const char *prefix, *host, *user, *launch;
} meta_file;

dumpi_result meta_file_read(const char *path, arena *pool, meta_file *out, dumpi_error *err);

#endif
