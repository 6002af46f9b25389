#include "analysis/report/pool.h"

#include "analysis/report/excerpt.h"
#include "analysis/report/page.h"
#include <stdlib.h>

json_pool json_pool_new(void) {
    return (json_pool){.positions = TABLE_OF(uint32_t)};
}

static uint32_t append(json_pool *all, pool_entry entry) {
    *ARRAY_ADD(all->entries) = entry;
    all->bytes += entry.bytes;
    return (uint32_t)all->entries.count;
}

uint32_t json_pool_add(json_pool *all, const char *value) {
    table_key key = table_key_of_text(value);
    uint32_t *number = table_at(&all->positions, key);
    if (!*number)
        *number = append(all, (pool_entry){memory_copy_text(value), key, page_size_of(value) + 1});
    return *number - 1;
}

uint32_t json_pool_move(json_pool *all, json_pool *from, uint32_t position) {
    pool_entry *entry = &from->entries.items[position];
    uint32_t *number = table_at(&all->positions, entry->key);
    if (!*number) {
        *number = append(all, *entry);
        entry->value = NULL;
    }
    return *number - 1;
}

uint32_t json_pool_add_text(json_pool *all, const char *text) {
    output value = output_in_memory();
    excerpt_json(&(json){.out = &value}, NULL, text);
    uint32_t position = json_pool_add(all, output_string(&value));
    output_free(&value);
    return position;
}

void json_pool_write(json *to, const char *key, const json_pool *all) {
    json_open(to, key, '[');
    for (size_t i = 0; i < all->entries.count; i++) {
        json_value(to, NULL);
        output_text(to->out, all->entries.items[i].value);
    }
    json_close(to, ']');
}

void json_pool_free(json_pool *all) {
    for (size_t i = 0; i < all->entries.count; i++)
        free(all->entries.items[i].value);
    free(all->entries.items);
    table_free(&all->positions);
}
