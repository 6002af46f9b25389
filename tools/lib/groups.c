#include "lib/groups.h"

#include <stdlib.h>

size_t groups_add(groups *all, const char *text, uint32_t rank) {
    all->positions.value_size = sizeof(size_t);
    size_t *from_one = table_at(&all->positions, table_key_of_text(text));
    if (!*from_one) {
        ARRAY_ADD(all->list)->text = memory_copy_text(text);
        *from_one = all->list.count;
    }
    ranges_add(&all->list.items[*from_one - 1].ranks, rank);
    return *from_one - 1;
}

size_t groups_position(const groups *all, const char *text) {
    const size_t *from_one = table_find(&all->positions, table_key_of_text(text));
    return from_one ? *from_one - 1 : 0;
}

void groups_free(groups *all) {
    for (size_t i = 0; i < all->list.count; i++) {
        free(all->list.items[i].text);
        ranges_free(&all->list.items[i].ranks);
    }
    free(all->list.items);
    table_free(&all->positions);
    *all = (groups){0};
}
