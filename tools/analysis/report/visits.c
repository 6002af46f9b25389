#include "analysis/report/visits.h"

#include "analysis/report/excerpt.h"
#include "lib/measure.h"
#include "lib/symbols.h"
#include "lib/table.h"
#include <stdlib.h>

enum { DRAWN_LEVELS = 3, MOST_OPEN = 1024, MOST_VISITS = 12000, MOST_NAMES = 200 };

static int64_t length_of(const region_visit *visit) {
    return visit->end_ns - visit->start_ns;
}

static void thin(visit_log *all) {
    while (all->kept.count > MOST_VISITS / 4 * 3) {
        int64_t shortest_ns = INT64_MAX;
        for (size_t i = 0; i < all->kept.count; i++)
            shortest_ns = lesser(shortest_ns, length_of(&all->kept.items[i]));
        all->shortest_ns = shortest_ns + shortest_ns / 8 + 1;
        size_t kept = 0;
        for (size_t i = 0; i < all->kept.count; i++)
            if (length_of(&all->kept.items[i]) >= all->shortest_ns)
                all->kept.items[kept++] = all->kept.items[i];
        all->kept.count = kept;
    }
}

/* Also ends the inner regions that were left open. */
static void leave_to(visit_log *all, region_visits *open, size_t depth, int64_t ns) {
    while (open->count > depth) {
        region_visit ended = open->items[--open->count];
        ended.end_ns = greater(ended.start_ns, ns);
        if (ended.depth >= DRAWN_LEVELS || length_of(&ended) < all->shortest_ns ||
            ended.end_ns < all->from_ns || ended.start_ns > all->to_ns)
            continue;
        *ARRAY_ADD(all->kept) = ended;
        if (all->kept.count > MOST_VISITS)
            thin(all);
    }
}

void visits_add_edge(visit_log *all, const dumpi_event *event, uint32_t row, int64_t ns) {
    const dumpi_call *call = event->call;
    if (!(call->present & 1))
        return;
    while (all->open.count <= row)
        (void)ARRAY_ADD(all->open);
    region_visits *open = &all->open.items[row];
    uint64_t key = (uint64_t)call->args[0].number;
    size_t depth = open->count;
    if (call->signature->role == DUMPI_ROLE_ENTER) {
        if (depth < MOST_OPEN && !annotation_of(event->trace, key))
            *ARRAY_ADD(*open) = (region_visit){ns, ns, key, event->rank, row, (uint32_t)depth};
        return;
    }
    while (depth && open->items[depth - 1].key != key)
        depth--;
    if (depth)
        leave_to(all, open, depth - 1, ns);
}

void visits_end_row(visit_log *all, uint32_t row, int64_t ns) {
    if (row < all->open.count)
        leave_to(all, &all->open.items[row], 0, ns);
}

/* Writes the list of names, and returns each visit's place in it, from 1, or 0 if there are too many. */
static uint32_t *write_names(json *to, const region_visits *visits, const dumpi_stream *stream,
                             symbols *known) {
    uint32_t *numbers = memory_zeroed(visits->count, sizeof *numbers), written = 0;
    table by_text = TABLE_OF(uint32_t);
    json_open(to, "names", '[');
    for (size_t i = 0; i < visits->count; i++) {
        char *name = symbols_region_text(known, dumpi_stream_trace(stream, visits->items[i].rank),
                                         visits->items[i].key);
        uint32_t *number = table_at(&by_text, table_key_of_text(name));
        if (!*number && written < MOST_NAMES) {
            *number = ++written;
            excerpt_json(to, NULL, name);
        }
        numbers[i] = *number;
        free(name);
    }
    json_close(to, ']');
    table_free(&by_text);
    return numbers;
}

void visits_json(json *to, const char *key, const visit_log *all, const dumpi_stream *stream,
                 symbols *known) {
    if (!all->kept.count)
        return;
    json_open(to, key, '{');
    json_signed(to, "shortest_ns", all->shortest_ns);
    uint32_t *numbers = write_names(to, &all->kept, stream, known);
    json_open(to, "visits", '[');
    for (size_t i = 0; i < all->kept.count; i++) {
        const region_visit *visit = &all->kept.items[i];
        const int64_t parts[] = {visit->row, visit->depth, visit->start_ns, length_of(visit),
                                 (int64_t)numbers[i] - 1};
        for (size_t part = 0; part < COUNT_OF(parts); part++)
            json_signed(to, NULL, parts[part]);
    }
    json_close(to, ']');
    json_close(to, '}');
    free(numbers);
}

void visits_free(visit_log *all) {
    for (size_t i = 0; i < all->open.count; i++)
        free(all->open.items[i].items);
    free(all->open.items);
    free(all->kept.items);
}
