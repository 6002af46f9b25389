/* Compares words as people type them: letter case, '_' and '-' make no difference. */
#ifndef DUMPI_CONFIG_SPELLING_H
#define DUMPI_CONFIG_SPELLING_H

#include <stdbool.h>

bool spelling_same(const char *one, const char *other);

/* Finds what was probably meant. Set `typed` alone, then offer the candidates. */
typedef struct guess {
    const char *typed;
    const char *best; /* NULL while none is close */
    unsigned distance;
} guess;

void spelling_offer(guess *state, const char *candidate);

#endif
