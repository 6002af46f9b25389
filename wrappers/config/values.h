/* Reads the values of settings. Each function leaves `out` alone when it returns false. */
#ifndef DUMPI_CONFIG_VALUES_H
#define DUMPI_CONFIG_VALUES_H

#include "config/settings.h"

/* Lists of these end with a NULL word. Words after one with `is_alias` are accepted but not advertised. */
typedef struct choice {
    const char *word;
    int value;
    bool is_alias;
} choice;

/* The entry for the first word of `text`, or NULL. */
const choice *value_choice(const char *text, const choice *choices);
/* Appends what the user probably meant, or the words that are allowed. */
void value_suggest(const char *text, const choice *choices, buffer *advice);

/* "64", "1.5G" or "512 KiB", in bytes. A bare number counts `unit`s. */
bool value_size(const char *text, uint64_t unit, uint64_t *out);

/* "4 4 2", "4,4,2" or "4x4x2". */
bool value_mesh(const char *text, mesh_numbers *out);

#endif
