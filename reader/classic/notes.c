#include "classic/notes.h"

#include <search.h>
#include <stdlib.h>

static int by_identity(const void *one, const void *other) {
    const note *left = one, *right = other;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    return (left->id > right->id) - (left->id < right->id);
}

static void free_note(void *item) {
    buffer_free(&((note *)item)->deferred);
    free(item);
}

void notes_init(notes *all) {
    *all = (notes){0};
    TAILQ_INIT(&all->active);
}

void notes_clear(notes *all) {
    tdestroy(all->tree, free_note);
    notes_init(all);
}

note *notes_find(const notes *all, dumpi_kind kind, int64_t id) {
    note wanted;
    wanted.kind = kind;
    wanted.id = id;
    note *const *found = (note *const *)tfind(&wanted, &all->tree, by_identity);
    return found ? *found : NULL;
}

note *notes_add(notes *all, dumpi_kind kind, int64_t id) {
    notes_remove(all, notes_find(all, kind, id));
    note *item = malloc(sizeof *item);
    if (item)
        *item = (note){.kind = kind, .id = id};
    if (!item || !tsearch(item, &all->tree, by_identity)) {
        free(item);
        all->failed = true;
        return NULL;
    }
    all->request_count += kind == DUMPI_KIND_REQUEST;
    return item;
}

void notes_remove(notes *all, note *item) {
    if (!item)
        return;
    notes_set_active(all, item, false);
    all->request_count -= item->kind == DUMPI_KIND_REQUEST;
    tdelete(item, &all->tree, by_identity);
    free_note(item);
}

void notes_set_active(notes *all, note *item, bool active) {
    if (active && !item->active)
        TAILQ_INSERT_TAIL(&all->active, item, started);
    else if (!active && item->active)
        TAILQ_REMOVE(&all->active, item, started);
    item->active = active;
}
