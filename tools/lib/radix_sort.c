#include "lib/radix_sort.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

/* Keys are taken relative to the least, so that only the digits of their range cost a pass. */
const sort_item *radix_sort(sort_item *items, size_t count) {
    sort_item *spare = items + count;
    uint64_t least = UINT64_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = items[i].key < least ? items[i].key : least;
        most = items[i].key > most ? items[i].key : most;
    }
    for (unsigned shift = 0; count && shift < 64 && (most - least) >> shift; shift += DIGIT_BITS) {
        size_t starts[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[((items[i].key - least) >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            starts[digit] += starts[digit - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[((items[i].key - least) >> shift) % DIGITS]++] = items[i];
        sort_item *sorted = spare;
        spare = items;
        items = sorted;
    }
    return items;
}
