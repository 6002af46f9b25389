#include "config/spelling.h"

#include <string.h>

enum { LONGEST_WORD = 63 };

/* Not tolower(), which follows the program's locale. Returns the length. */
static unsigned fold(const char *word, char folded[LONGEST_WORD + 1]) {
    unsigned length = 0;
    for (; *word && length < LONGEST_WORD; word++)
        if (*word != '_' && *word != '-')
            folded[length++] = (char)(*word >= 'A' && *word <= 'Z' ? *word - 'A' + 'a' : *word);
    folded[length] = '\0';
    return length;
}

bool spelling_same(const char *one, const char *other) {
    char left[LONGEST_WORD + 1], right[LONGEST_WORD + 1];
    fold(one, left);
    fold(other, right);
    return strcmp(left, right) == 0;
}

static unsigned least(unsigned one, unsigned other) {
    return one < other ? one : other;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static unsigned edit_distance(const char *left, unsigned left_length, const char *right,
                              unsigned right_length) {
    unsigned rows[3][LONGEST_WORD + 1] = {{0}};
    for (unsigned i = 0; i <= left_length; i++) {
        unsigned *row = rows[i % 3];
        const unsigned *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (unsigned k = 0; k <= right_length; k++) {
            if (i == 0 || k == 0) {
                row[k] = i + k;
                continue;
            }
            row[k] = least(least(above[k], row[k - 1]) + 1, above[k - 1] + (left[i - 1] != right[k - 1]));
            if (i > 1 && k > 1 && left[i - 1] == right[k - 2] && left[i - 2] == right[k - 1])
                row[k] = least(row[k], two_above[k - 2] + 1);
        }
    }
    return rows[left_length % 3][right_length];
}

void spelling_offer(guess *state, const char *candidate) {
    char typed[LONGEST_WORD + 1], offered[LONGEST_WORD + 1];
    unsigned typed_length = fold(state->typed, typed), length = fold(candidate, offered);
    unsigned distance = edit_distance(typed, typed_length, offered, length);
    if (distance <= least(1 + length / 6, 3) && (!state->best || distance < state->distance))
        *state = (guess){state->typed, candidate, distance};
}
