#include "analysis/code/excess.h"

static int by_part(const void *left, const void *right) {
    return COMPARE(((const excess *)left)->part, ((const excess *)right)->part);
}

static int by_start(const void *left_item, const void *right_item) {
    const excess *left = left_item, *right = right_item;
    return left->part != right->part ? by_part(left, right) : COMPARE(left->key.after, right->key.after);
}

static int by_end(const void *left_item, const void *right_item) {
    const excess *left = left_item, *right = right_item;
    return left->part != right->part ? by_part(left, right) : COMPARE(left->key.before, right->key.before);
}

static int by_start_and_end(const void *left, const void *right) {
    int order = by_start(left, right);
    return order ? order : by_end(left, right);
}

static int by_end_and_start(const void *left, const void *right) {
    int order = by_end(left, right);
    return order ? order : by_start(left, right);
}

static void sum_equals(excesses *all) {
    size_t count = 0;
    for (const excess *next = all->items; next < ARRAY_END(*all); next++) {
        excess *last = count ? &all->items[count - 1] : NULL;
        if (!last || by_start_and_end(last, next)) {
            all->items[count++] = *next;
            continue;
        }
        last->own_ns += next->own_ns;
        last->other_ns += next->other_ns;
        last->index = next->index > last->index ? next->index : last->index;
    }
    all->count = count;
}

static bool takes_part(const excess *one, bool only_unshared) {
    return !only_unshared || one->more_ns < 0 || one->other_ns < one->own_ns / 8;
}

/* Within each run of items that `compare` calls equal, what the two sides have more cancels out. */
static void cancel(excesses *all, int (*compare)(const void *, const void *), bool only_unshared) {
    for (excess *first = all->items, *end = first; first < ARRAY_END(*all); first = end) {
        double more_ns = 0, less_ns = 0;
        for (; end < ARRAY_END(*all) && !compare(first, end); end++)
            if (takes_part(end, only_unshared))
                *(end->more_ns > 0 ? &more_ns : &less_ns) += end->more_ns;
        double left_ns = more_ns + less_ns;
        for (excess *one = first; more_ns > 0 && less_ns < 0 && one < end; one++)
            if (takes_part(one, only_unshared))
                one->more_ns *=
                    (one->more_ns > 0) != (left_ns > 0) ? 0 : left_ns / (left_ns > 0 ? more_ns : less_ns);
    }
}

void excesses_find(excesses *all) {
    if (!all->count)
        return;
    ARRAY_SORT(*all, by_start_and_end);
    sum_equals(all);
    bool knows_starts = false;
    for (excess *one = all->items; one < ARRAY_END(*all); one++) {
        one->more_ns = one->own_ns - one->other_ns;
        knows_starts |= one->key.after != 0;
    }
    if (knows_starts)
        cancel(all, by_start, false);
    ARRAY_SORT(*all, by_end_and_start);
    cancel(all, by_end, false);
    cancel(all, by_part, true);
    for (excess *one = all->items; one < ARRAY_END(*all); one++)
        one->more_ns = one->more_ns > 0 ? one->more_ns : 0;
}
