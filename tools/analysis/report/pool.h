/* Pieces of JSON that the page has once each, and refers to by position. */
#ifndef DUMPI_ANALYSIS_REPORT_POOL_H
#define DUMPI_ANALYSIS_REPORT_POOL_H

#include "lib/json.h"
#include "lib/table.h"

typedef struct pool_entry {
    char *value;
    table_key key;
    size_t bytes;
} pool_entry;

typedef struct json_pool {
    ARRAY_OF(pool_entry) entries;
    table positions;
    size_t bytes; /* that they take in the page */
} json_pool;

json_pool json_pool_new(void);
/* These return the position. The second takes plain text, and adds it as excerpt_json() writes it. */
uint32_t json_pool_add(json_pool *all, const char *value);
uint32_t json_pool_add_text(json_pool *all, const char *text);
/* Moves an entry of `from`, unless that has been done, and returns its position in `all`. */
uint32_t json_pool_move(json_pool *all, json_pool *from, uint32_t position);
void json_pool_write(json *to, const char *key, const json_pool *all);
void json_pool_free(json_pool *all);

#endif
