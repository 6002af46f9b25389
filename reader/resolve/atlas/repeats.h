/* Keeps the atlas from growing with communicators, windows and files that a program makes and frees again and
 * again.
 *
 * Those of one constructor, size and leader are a family. Once many of a family have been freed, one scope
 * stands for all further ones, and nothing is kept by their keys. Each place in it goes to the first rank
 * that claims it. Where a rank has another place, that instance gets a scope of its own after all, and its
 * other members from the family. */
#ifndef DUMPI_RESOLVE_REPEATS_H
#define DUMPI_RESOLVE_REPEATS_H

#include "resolve/atlas/atlas.h"

typedef struct repeat_family {
    uint64_t freed;
    bool is_repeating;
    uint64_t led,
        apart; /* since then: all instances, by their leader's count, and those with scopes of their own */
    scope_data *scope;        /* that stands for the repeats, once there is one */
    ARRAY_OF(uint64_t) joins; /* for each member, how many instances it was in */
} repeat_family;

/* `comm` is that of a window or file. {0} for what never repeats. */
table_key repeats_family_key(const dumpi_definition *definition, const scope_data *comm);
/* NULL for {0}. */
repeat_family *repeats_family(dumpi_atlas *atlas, table_key key);
/* Accepts NULL. */
void repeats_note_freed(const dumpi_atlas *atlas, repeat_family *family);

/* Makes `world` the member `rank` of the family's scope. False if it has another rank there, or another
 * process has this one. */
bool repeats_join(dumpi_atlas *atlas, repeat_family *family, int64_t rank, uint32_t world, bool is_new);

/* Once all ranks are in, before scope_conclude(), and for the family's scope first. */
void repeats_conclude(dumpi_atlas *atlas, scope_data *scope);

uint64_t repeats_instance(int64_t key);

#endif
