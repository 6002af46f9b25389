/* A list of strings that owns them. Once it has one, `items` ends in NULL, as argv does. Start from {0}. */
#ifndef DUMPI_LIB_WORDS_H
#define DUMPI_LIB_WORDS_H

#include "lib/memory.h"
#include <stdbool.h>

typedef ARRAY_OF(char *) words;

/* Takes over an allocated string. */
void words_take(words *list, char *word);
void words_add(words *list, const char *word);
void words_add_unique(words *list, const char *word);
/* Before the word at `at`, which may be the count. */
void words_insert(words *list, size_t at, const char *word);
void words_free(words *list);

/* Whether `word` is in a list that ends in NULL. */
bool words_contain(const char *const *list, const char *word);
/* Whether `word` is NAME=VALUE. */
bool words_assigns(const char *word, const char *name);

#endif
