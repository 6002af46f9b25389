#include "analysis/waits/rank_set.h"

#include <stdlib.h>

static void set_bit(uint64_t *bits, size_t rank) {
    bits[rank / 64] |= UINT64_C(1) << rank % 64;
}

void rank_set_add(rank_set *set, uint32_t rank, size_t limit) {
    if (set->bits) {
        set_bit(set->bits, rank);
        return;
    }
    if (!ranges_contain(&set->few, rank))
        ranges_add(&set->few, rank);
    if (set->few.count < limit / 256)
        return;
    set->bits = memory_zeroed(limit / 64 + 1, sizeof *set->bits);
    for (size_t i = 0; i < set->few.count; i++)
        for (size_t member = set->few.items[i].first; member <= set->few.items[i].last; member++)
            set_bit(set->bits, member);
    ranges_free(&set->few);
}

void rank_set_move(rank_set *set, size_t limit, ranges *into) {
    ranges_add_all(into, &set->few);
    for (size_t word = 0; set->bits && word <= limit / 64; word++) {
        for (uint64_t left = set->bits[word]; left;) {
            /* Adding the lowest bit carries through its run of ones. */
            uint64_t carried = left + (left & -left);
            uint32_t first = (uint32_t)(64 * word), end = carried ? (uint32_t)__builtin_ctzll(carried) : 64;
            ranges_add_span(into, first + (uint32_t)__builtin_ctzll(left), first + end - 1);
            left &= carried;
        }
    }
    ranges_free(&set->few);
    free(set->bits);
    set->bits = NULL;
}
