/* A trace's call paths, put together from its facts. */
#ifndef DUMPI_TRACE_PATH_TABLE_H
#define DUMPI_TRACE_PATH_TABLE_H

#include "base/arena.h"
#include "container/fact.h"
#include <dumpi/reader.h>

/* Start from {0}, add the facts in their order, and link. After a faulty one the others are ignored. */
typedef struct path_table {
    buffer modules, unlinked, path_ends;
    const char *fault;
    uint32_t frame_count, path_count;

    const dumpi_frame *frames;
    const uint32_t *ends;  /* the number of each path's innermost frame */
    const uint64_t *sites; /* by path, with 0 for none; NULL if there are no paths */
} path_table;

/* `start` is where the link-time address 0 lies in the process. */
void path_table_add_module(path_table *paths, uint64_t number, const dumpi_code_address *start);
/* Appends the dumpi_code_address of its site to `addresses`, if it has a module. */
void path_table_add_frame(path_table *paths, const fact *item, buffer *addresses);
void path_table_add_path(path_table *paths, const fact *item);

/* False without memory. */
bool path_table_link(path_table *paths, arena *storage);
void path_table_free(path_table *paths);

#endif
