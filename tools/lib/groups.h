/* Sorts ranks into groups by a text, so that what holds for thousands is said once. Start from {0}. */
#ifndef DUMPI_LIB_GROUPS_H
#define DUMPI_LIB_GROUPS_H

#include "lib/ranges.h"
#include "lib/table.h"

typedef struct group {
    char *text;
    ranges ranks;
} group;

typedef struct groups {
    ARRAY_OF(group) list; /* in the order of first appearance */
    table positions;
} groups;

/* Returns the group's position in the list. */
size_t groups_add(groups *all, const char *text, uint32_t rank);
/* For a text that has been added. */
size_t groups_position(const groups *all, const char *text);
void groups_free(groups *all);

#endif
