/* A trace's call paths, put together from its facts. Calls need only their sites, so the frames, which may
 * take megabytes, wait until someone asks for one. */
#ifndef DUMPI_TRACE_PATH_TABLE_H
#define DUMPI_TRACE_PATH_TABLE_H

#include "base/buffer.h"
#include <dumpi/reader.h>
#include <stdatomic.h>

/* Start from {0}, add the facts in their order, and survey them. */
typedef struct path_table {
    buffer modules, log;
    const char *fault; /* what follows it is ignored */
    uint32_t frame_count, path_count;
    buffer sites; /* of uint64_t: by path, with 0 for none */
    struct path_frames *_Atomic frames;
} path_table;

/* `start` is where the link-time address 0 lies in the process. */
void path_table_add_module(path_table *paths, uint64_t number, const dumpi_code_address *start);

/* Appends a dumpi_code_address for each site that has a module. False without memory. */
bool path_table_survey(path_table *paths, buffer *addresses);

/* Any thread may call these. NULL for a number out of range, or without memory. */
const dumpi_frame *path_table_frame(path_table *paths, uint32_t number);
const dumpi_frame *path_table_path(path_table *paths, uint32_t path);

void path_table_free(path_table *paths);

#endif
