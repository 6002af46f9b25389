#include "analysis/report/path_pool.h"

#include "analysis/code/stretches.h"
#include "analysis/report/excerpt.h"
#include "lib/call_path.h"

enum { MOST_BYTES = 300000 };

path_pool path_pool_new(void) {
    return (path_pool){json_pool_new(), json_pool_new(), TABLE_OF(uint32_t), TABLE_OF(uint32_t)};
}

/* Returns the innermost step, from 1. */
static uint32_t add_steps(path_pool *all, const words *texts) {
    uint32_t step = 0;
    for (size_t i = texts->count; i--;) {
        char *pair =
            memory_printf("[%u,%d]", json_pool_add_text(&all->places, texts->items[i]), (int)step - 1);
        step = json_pool_add(&all->steps, pair) + 1;
        free(pair);
    }
    return step;
}

static uint32_t add_path(path_pool *all, symbols *known, const dumpi_trace *trace, uint32_t path,
                         uint64_t site) {
    call_path found = call_path_of(known, trace, path, site);
    words texts = call_path_steps(&found, 0, false);
    if (!texts.count && site)
        words_take(&texts, symbols_site_text(known, trace, site));
    uint32_t step = add_steps(all, &texts);
    words_free(&texts);
    call_path_free(&found);
    return step;
}

void path_pool_refer(json *to, path_pool *all, symbols *known, const dumpi_trace *trace, uint32_t rank,
                     uint32_t path, uint64_t site) {
    if (!path && !site)
        return;
    uint32_t *step = table_at(&all->by_call, TABLE_KEY(rank, path, (int64_t)site));
    uint32_t found = *step;
    if (!found) {
        /* Most ranks have the same paths. */
        uint32_t *shared = table_at(&all->by_code, TABLE_KEY((int64_t)path_key(trace, path, site)));
        if (!*shared && path_pool_size(all) < MOST_BYTES)
            *shared = add_path(all, known, trace, path, site);
        found = *step = *shared;
    }
    if (found) {
        json_unsigned(to, "path", found - 1);
    } else if (site) {
        char *text = symbols_site_text(known, trace, site);
        excerpt_json(to, "site", text);
        free(text);
    }
}

void path_pool_write(json *to, const char *key, const path_pool *all) {
    json_open(to, key, '{');
    json_pool_write(to, "places", &all->places);
    json_pool_write(to, "steps", &all->steps);
    json_close(to, '}');
}

void path_pool_free(path_pool *all) {
    json_pool_free(&all->places);
    json_pool_free(&all->steps);
    table_free(&all->by_call);
    table_free(&all->by_code);
}
