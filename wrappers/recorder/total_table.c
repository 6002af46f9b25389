#include "recorder/total_table.h"

#include "base/pages.h"
#include "recorder/store.h"

enum { FIRST_SLOTS = 2048, SLOTS_PER_TOTAL = 4, FIRST_BLOCK = 32 << 10, LARGEST_BLOCK = 64 << 20 };

static void put(total **slots, size_t mask, total *item) {
    size_t slot = total_table_slot(item->key);
    while (slots[slot & mask])
        slot++;
    slots[slot & mask] = item;
}

/* After a jump out of this, the old mask still fits the new slots; some totals then come twice. */
static bool grow_slots(total_table *table) {
    total **old = table->slots;
    size_t old_count = old ? table->mask + 1 : 0, count = old ? 2 * old_count : FIRST_SLOTS;
    total **slots = (total **)pages_map_sparse(count * sizeof(total *));
    if (!slots)
        return false;
    for (size_t i = 0; i < old_count; i++)
        if (old[i])
            put(slots, count - 1, old[i]);
    table->slots = slots;
    atomic_signal_fence(memory_order_seq_cst);
    table->mask = count - 1;
    if (old)
        pages_unmap((void *)old, old_count * sizeof(total *));
    return true;
}

/* Blocks grow slowly, since each takes room on the disk. */
static bool add_block(recording *self, total_table *table) {
    size_t size = (table->count * sizeof(total) / 2 / FIRST_BLOCK + 1) * FIRST_BLOCK;
    size = size < LARGEST_BLOCK ? size : LARGEST_BLOCK;
    total *block = store_add_totals(self, size);
    if (block)
        table->end = (table->next = block) + size / sizeof *block;
    return block != NULL;
}

total *total_table_at(recording *self, total_key key) {
    total_table *table = &self->sums.table;
    total *found = table->slots ? total_table_find(table, key) : NULL;
    if (LIKELY(found))
        return found;
    bool is_crowded = !table->slots || table->count * SLOTS_PER_TOTAL >= table->mask;
    if ((is_crowded && !grow_slots(table)) || (table->next == table->end && !add_block(self, table))) {
        store_note_loss("calls were left out of the totals for lack of memory");
        return &table->nowhere;
    }
    found = table->next++;
    found->key = key;
    found->value.least = key.kind == TOTAL_CALLS ? INT64_MAX : 0;
    table->count++;
    put(table->slots, table->mask, found);
    return found;
}

int64_t *total_table_change(recording *self, total_key key) {
    return total_change(self, total_table_at(self, key))->sums;
}

void total_table_clear(total_table *table) {
    if (table->slots)
        pages_unmap((void *)table->slots, (table->mask + 1) * sizeof(total *));
    *table = (total_table){0};
}
