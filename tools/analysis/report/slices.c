#include "analysis/report/slices.h"

#include <stdlib.h>

/* A slice takes a byte of the page. */
enum { MOST_SLICES = 2000000, MOST_IN_STRIP = 1 << 15 };

uint32_t slices_new_strip(slices *all) {
    (void)ARRAY_ADD(all->strips);
    return (uint32_t)all->strips.count;
}

static int64_t saturated_sum(int64_t left, int64_t right) {
    return left > INT64_MAX - right ? INT64_MAX : left + right;
}

static void merge_pairs(strip *sums) {
    for (size_t i = 0; i < sums->count; i++)
        sums->items[i / 2] = saturated_sum(sums->items[i], i % 2 ? sums->items[i / 2] : 0);
    sums->count = (sums->count + 1) / 2;
    if (sums->count) {
        sums->capacity = sums->count;
        sums->items = memory_resize(sums->items, sums->capacity, sizeof *sums->items);
    }
}

static bool is_too_fine(const slices *all) {
    uint64_t last = (uint64_t)all->end_ns >> all->shift;
    return last >= MOST_IN_STRIP || (last && (last + 1) * all->strips.count > MOST_SLICES);
}

void slices_add(slices *all, uint32_t strip_number, int64_t start_ns, int64_t end_ns, double share) {
    if (end_ns > all->end_ns)
        all->end_ns = end_ns;
    for (; is_too_fine(all); all->shift++)
        for (size_t i = 0; i < all->strips.count; i++)
            merge_pairs(&all->strips.items[i]);
    strip *sums = &all->strips.items[strip_number - 1];
    while (sums->count <= (size_t)((end_ns - 1) >> all->shift))
        *ARRAY_ADD(*sums) = 0;
    while (start_ns < end_ns) {
        int64_t index = start_ns >> all->shift, edge = (index + 1) << all->shift;
        int64_t until = edge < end_ns ? edge : end_ns;
        sums->items[index] =
            saturated_sum(sums->items[index], (int64_t)((double)(until - start_ns) * share + 0.5));
        start_ns = until;
    }
}

char slices_digit(double share) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { FULL = 63 };
    double steps = share * FULL + 0.5;
    return digits[steps < 0 ? 0 : steps < FULL ? (int)steps : FULL];
}

void slices_json(json *to, const slices *all, uint32_t strip_number, size_t row_ranks) {
    const strip *sums = strip_number ? &all->strips.items[strip_number - 1] : &(strip){0};
    double whole_ns = (double)(INT64_C(1) << all->shift) * (double)row_ranks;
    json_value(to, NULL);
    output_char(to->out, '"');
    for (size_t i = 0; i < sums->count; i++)
        output_char(to->out, slices_digit((double)sums->items[i] / whole_ns));
    output_char(to->out, '"');
}

void slices_json_sums(json *to, const char *key, const slices *all, uint32_t strip_number) {
    json_open(to, key, '[');
    for (size_t i = 0; strip_number && i < all->strips.items[strip_number - 1].count; i++)
        json_signed(to, NULL, all->strips.items[strip_number - 1].items[i]);
    json_close(to, ']');
}

void slices_free(slices *all) {
    for (size_t i = 0; i < all->strips.count; i++)
        free(all->strips.items[i].items);
    free(all->strips.items);
}
