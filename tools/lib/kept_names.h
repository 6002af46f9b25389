/* The names of a run's code, as PREFIX.names keeps them. names_file.h reads and writes that. */
#ifndef DUMPI_LIB_KEPT_NAMES_H
#define DUMPI_LIB_KEPT_NAMES_H

#include "base/arena.h"
#include "lib/code_line.h"
#include "lib/table.h"

typedef struct kept_module {
    const char *build_id, *path; /* one of them is "" */
    uint64_t stamp;              /* tells apart the builds of a file that has no build id */
    table lines;                 /* const code_line * by the link-time address of an instruction */
} kept_module;

/* Start from {0}. */
typedef struct kept_names {
    uint64_t run_id;
    table modules; /* kept_module by the text that identifies it */
    arena storage;
} kept_names;

/* A module is known by its build id or, if that is "", by its path. NULL if it is not there. */
kept_module *kept_names_find(const kept_names *all, const char *path, const char *build_id);
/* Adds it if need be. Its address holds until the next one is added. */
kept_module *kept_names_module(kept_names *all, const char *path, const char *build_id);
/* Memory that is freed with the names. */
void *kept_names_take(kept_names *all, size_t size);
void kept_names_free(kept_names *all);

/* NULL if the address, or `module`, is not there. */
static inline const code_line *kept_names_line(const kept_module *module, uint64_t address) {
    return module ? table_get(&module->lines, TABLE_KEY((int64_t)address)) : NULL;
}

/* `line` must live as long as the names. */
static inline void kept_names_set(kept_module *module, uint64_t address, const code_line *line) {
    *(const code_line **)table_at(&module->lines, TABLE_KEY((int64_t)address)) = line;
}

#endif
