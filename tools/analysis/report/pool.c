#include "analysis/report/pool.h"

#include "analysis/report/excerpt.h"
#include "analysis/report/page.h"

json_pool json_pool_new(void) {
    return (json_pool){.positions = TABLE_OF(uint32_t)};
}

uint32_t json_pool_add(json_pool *all, const char *value) {
    uint32_t *number = table_at(&all->positions, table_key_of_text(value));
    if (!*number) {
        words_add(&all->texts, value);
        all->bytes += page_size_of(value) + 1;
        *number = (uint32_t)all->texts.count;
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
    for (size_t i = 0; i < all->texts.count; i++) {
        json_value(to, NULL);
        output_text(to->out, all->texts.items[i]);
    }
    json_close(to, ']');
}

void json_pool_free(json_pool *all) {
    words_free(&all->texts);
    table_free(&all->positions);
}
