#include "lib/words.h"

#include <stdlib.h>
#include <string.h>

void words_take(words *list, char *word) {
    *ARRAY_ADD(*list) = word;
    *ARRAY_ADD(*list) = NULL;
    list->count--;
}

void words_add(words *list, const char *word) {
    words_take(list, memory_copy_text(word));
}

void words_add_unique(words *list, const char *word) {
    if (!list->count || !words_contain((const char *const *)list->items, word))
        words_add(list, word);
}

void words_insert(words *list, size_t at, const char *word) {
    words_add(list, word);
    char *added = list->items[list->count - 1];
    memmove((void *)(list->items + at + 1), (void *)(list->items + at),
            (list->count - 1 - at) * sizeof added);
    list->items[at] = added;
}

void words_free(words *list) {
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free(list->items);
    *list = (words){0};
}

bool words_contain(const char *const *list, const char *word) {
    for (; *list; list++)
        if (strcmp(*list, word) == 0)
            return true;
    return false;
}

bool words_assigns(const char *word, const char *name) {
    return strncmp(word, name, strlen(name)) == 0 && word[strlen(name)] == '=';
}
