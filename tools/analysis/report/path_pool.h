/* The call paths that the page shows on hover, in bounded space. A path is its innermost step, which names
 * the step that called it. */
#ifndef DUMPI_ANALYSIS_REPORT_PATH_POOL_H
#define DUMPI_ANALYSIS_REPORT_PATH_POOL_H

#include "analysis/report/pool.h"
#include "lib/symbols.h"

typedef struct path_pool {
    json_pool places, steps;
    table by_call, by_code; /* the step, from 1, by rank, path and site */
} path_pool;

/* In the page. */
static inline size_t path_pool_size(const path_pool *all) {
    return all->places.bytes + all->steps.bytes;
}

path_pool path_pool_new(void);
/* Writes the member "path" for these members of a call; once the pool is full, only "site". */
void path_pool_refer(json *to, path_pool *all, symbols *known, const dumpi_trace *trace, uint32_t rank,
                     uint32_t path, uint64_t site);
void path_pool_write(json *to, const char *key, const path_pool *all);
void path_pool_free(path_pool *all);

#endif
