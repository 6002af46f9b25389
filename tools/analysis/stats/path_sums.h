/* One rank's calls by path and function, from which its rows by call site and by path are made. Start from
 * {0}.
 */
#ifndef DUMPI_ANALYSIS_STATS_PATH_SUMS_H
#define DUMPI_ANALYSIS_STATS_PATH_SUMS_H

#include "analysis/stats/profile.h"

typedef struct path_sum {
    const dumpi_signature *signature;
    uint64_t site;
    uint32_t path;
    uint32_t next; /* the position, from 1, of another function's sum with this path */
    profile_sums sums;
    int64_t nested_ns, nested_cpu_ns; /* the parts of `sums` that lie within other calls */
    profile_counters counters;
} path_sum;

typedef struct path_sums {
    ARRAY_OF(path_sum) all;
    /* Positions from 1: */
    ARRAY_OF(uint32_t) by_path;
    table by_site;         /* of calls with no path */
    const stretches *code; /* of the same calls, for an observer */
} path_sums;

path_sum *path_sums_search(path_sums *sums, const dumpi_signature *signature, uint32_t path, uint64_t site);

/* The sum for these members of a call, which is added if it is new. Its address holds until the next one is.
 */
static inline path_sum *path_sums_at(path_sums *sums, const dumpi_signature *signature, uint32_t path,
                                     uint64_t site) {
    uint32_t position = path < sums->by_path.count ? sums->by_path.items[path] : 0;
    if (LIKELY(position && sums->all.items[position - 1].signature->label == signature->label))
        return &sums->all.items[position - 1];
    return path_sums_search(sums, signature, path, site);
}

/* Adds the rows that `tables` asks for to the profile of this one rank, and frees the sums. Rows by path have
 * the time of nested calls only if `counts_nested`. */
void path_sums_end(path_sums *sums, profile *part, unsigned tables, bool counts_nested, symbols *known,
                   const dumpi_trace *trace);

#endif
