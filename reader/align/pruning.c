/* Plot each precedence between two hosts by its time and its apparent delay. A line that lies below the lower
 * convex hull of those points lies below them all. */
#include "align/evidence.h"

#include <stdlib.h>

/* The run is cut into slices, in each of which the drift is taken to be even. */
enum { SLICES_IN_ALL = 4096, FEWEST_SLICES = 16, MOST_SLICES = 1024 };

static int by_hosts_and_time(const void *left_item, const void *right_item) {
    const precedence *left = left_item, *right = right_item;
    int64_t keys[][2] = {{left->from, right->from},
                         {left->to, right->to},
                         {left->before_ns, right->before_ns},
                         {left->after_ns, right->after_ns}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

size_t evidence_slice_count(const evidence *all) {
    size_t slices = SLICES_IN_ALL / evidence_host_count(all);
    return slices < FEWEST_SLICES ? FEWEST_SLICES : slices > MOST_SLICES ? MOST_SLICES : slices;
}

static int64_t slice_of(const evidence *all, const precedence *item) {
    const host_clock *host = evidence_host(all, item->from);
    size_t slices = evidence_slice_count(all);
    return (item->before_ns - host->first_ns) / ((host->last_ns - host->first_ns) / (int64_t)slices + 1);
}

static bool is_below(const precedence *first, const precedence *middle, const precedence *last) {
    return (double)(middle->after_ns - first->after_ns) * (double)(last->before_ns - first->before_ns) <
           (double)(last->after_ns - first->after_ns) * (double)(middle->before_ns - first->before_ns);
}

void evidence_prune(evidence *all) {
    precedence *items = (void *)all->precedences.bytes;
    size_t count = all->precedences.length / sizeof *items, kept = 0, hull = 0;
    qsort(items, count, sizeof *items, by_hosts_and_time);
    int64_t slice = 0;
    for (size_t i = 0; i < count; i++) {
        precedence next = items[i];
        int64_t own_slice = slice_of(all, &next);
        if (kept && (items[hull].from != next.from || items[hull].to != next.to || slice != own_slice))
            hull = kept;
        else if (kept && items[kept - 1].before_ns == next.before_ns)
            continue;
        slice = own_slice;
        while (kept - hull >= 2 && !is_below(&items[kept - 2], &items[kept - 1], &next))
            kept--;
        items[kept++] = next;
    }
    all->is_pruned = true;
    all->precedences.length = kept * sizeof *items;
}
