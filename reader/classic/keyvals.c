/* sst-dumpi's list of keyvals in memory. */
#include "classic/profile.h"

static void free_entry(dumpi_keyval_entry *item) {
    free(item->key);
    free(item->val);
    free(item);
}

dumpi_keyval_record *dumpi_alloc_keyval_record(void) {
    return calloc(1, sizeof(dumpi_keyval_record));
}

void dumpi_push_keyval_entry(dumpi_keyval_record *keyvals, const char *key, const char *val) {
    dumpi_keyval_entry *item = malloc(sizeof *item);
    if (item)
        *item = (dumpi_keyval_entry){strdup(key ? key : ""), strdup(val ? val : ""), NULL};
    if (!item || !item->key || !item->val) {
        if (item)
            free_entry(item);
        profile_complain("out of memory");
        return;
    }
    *(keyvals->tail ? &keyvals->tail->next : &keyvals->head) = item;
    keyvals->tail = item;
    keyvals->count++;
}

int dumpi_erase_keyval_entry(dumpi_keyval_record *keyvals, dumpi_keyval_entry *unwanted) {
    dumpi_keyval_entry *before = NULL, *item = keyvals->head;
    for (; item && item != unwanted; item = item->next)
        before = item;
    if (!item)
        return 0;
    *(before ? &before->next : &keyvals->head) = item->next;
    if (keyvals->tail == item)
        keyvals->tail = before;
    keyvals->count--;
    free_entry(item);
    return 1;
}

void dumpi_clear_keyval_record(dumpi_keyval_record *keyvals) {
    for (dumpi_keyval_entry *item = keyvals->head, *next; item; item = next) {
        next = item->next;
        free_entry(item);
    }
    *keyvals = (dumpi_keyval_record){0};
}

void dumpi_free_keyval_record(dumpi_keyval_record *keyvals) {
    if (keyvals)
        dumpi_clear_keyval_record(keyvals);
    free(keyvals);
}
