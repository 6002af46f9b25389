/* The sizes of one rank's datatypes. */
#ifndef DUMPI_RESOLVE_TYPE_SIZES_H
#define DUMPI_RESOLVE_TYPE_SIZES_H

#include "resolve/base/pool.h"
#include "rules/sizes.h"
#include <dumpi/reader.h>

typedef struct type_sizes {
    int64_t recent_id, recent_size;
    table sizes; /* by id */
    const int32_t *table;
    size_t table_size;
    bool is_classic;
} type_sizes;

void type_sizes_begin(type_sizes *known, dumpi_trace *trace);
void type_sizes_set(memory_pool *memory, type_sizes *known, int64_t id, int64_t size);
/* For ACTION_DATATYPE in a trace of sst-dumpi, whose table is wrong for an id that was used twice. */
void type_sizes_enter(memory_pool *memory, type_sizes *known, const dumpi_call *call);

int64_t type_sizes_usual(const type_sizes *known, int64_t id);

static inline int64_t type_sizes_of(const type_sizes *known, int64_t id) {
    const int64_t *stored = table_find(&known->sizes, TABLE_KEY(id));
    return stored ? *stored : type_sizes_usual(known, id);
}

static inline int64_t type_sizes_recall(type_sizes *known, int64_t id) {
    if (known->recent_id != id) {
        known->recent_id = id;
        known->recent_size = type_sizes_of(known, id);
    }
    return known->recent_size;
}

#endif
