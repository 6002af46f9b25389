/* Finds a thread's totals, and makes new ones in the .live file. None of this uses the heap. */
#ifndef DUMPI_RECORDER_TOTAL_TABLE_H
#define DUMPI_RECORDER_TOTAL_TABLE_H

#include "recorder/thread.h"

/* The two halves of a key. */
typedef struct key_words {
    uint64_t first, second;
} key_words;

SPECIALIZED key_words total_key_words(const total_key *key) {
    key_words words;
    memcpy(&words, key, sizeof words);
    return words;
}

/* With a constant kind and label, little is left of this. */
SPECIALIZED size_t total_table_slot(total_key key) {
    uint64_t rest =
        ((uint64_t)key.kind << 24 | (uint64_t)key.variant << 16 | key.label) << 32 | (uint32_t)key.index;
    return hash_slot(rest + (uint64_t)(uint32_t)key.extra * UINT64_C(0xd1342543de82ef95), 24) +
           (size_t)key.path * 9;
}

/* NULL if the thread has none with that key. The table must not be empty. */
SPECIALIZED total *total_table_find(const total_table *table, total_key key) {
    key_words wanted = total_key_words(&key);
    for (size_t slot = total_table_slot(key);; slot++) {
        total *found = table->slots[slot & table->mask];
        if (UNLIKELY(!found))
            return NULL;
        key_words words = total_key_words(&found->key);
        if (LIKELY(words.first == wanted.first && (key.kind == TOTAL_CALLS || words.second == wanted.second)))
            return found;
    }
}

/* Adds a blank one if need be. Without memory it is one that counts for nothing, and the trace says so. */
total *total_table_at(recording *self, total_key key);

/* Before the open call changes a total's sums. Its least and most stay as the call leaves them. */
SPECIALIZED total_value *total_change(recording *self, total *item) {
    undo_keep(&self->staged.header->undo, stage_depth(&self->staged), &item->value);
    return &item->value;
}

/* The sums of that key, for the open call to change. */
int64_t *total_table_change(recording *self, total_key key);

/* When the thread has got new memory. */
void total_table_clear(total_table *table);

#endif
