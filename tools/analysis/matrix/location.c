#include "analysis/matrix/location.h"

#include "lib/ranges.h"
#include <stdlib.h>

location location_of(uint32_t rank, const dumpi_trace *trace) {
    const char *host = dumpi_trace_describe(trace)->host,
               *list = dumpi_trace_property(trace, "placement.numa");
    location found = {rank, *host != '\0', list != NULL, -1, table_key_of_text(host)};
    ranges nodes = {0};
    if (list && ranges_parse(&nodes, list) && ranges_size(&nodes) == 1)
        found.numa = (int32_t)nodes.items[0].first;
    ranges_free(&nodes);
    return found;
}

static int by_rank(const void *rank, const void *item) {
    return COMPARE(*(const uint32_t *)rank, ((const location *)item)->rank);
}

const location *locations_find(const locations *all, uint32_t rank) {
    return all->count ? bsearch(&rank, all->items, all->count, sizeof *all->items, by_rank) : NULL;
}
