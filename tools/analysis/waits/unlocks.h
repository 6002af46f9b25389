/* The latest unlocks of each window, so that a call that waited for a lock can find the one that it waited
 * for. Adding and finding must follow the order of time. Start from {0}. */
#ifndef DUMPI_ANALYSIS_WAITS_UNLOCKS_H
#define DUMPI_ANALYSIS_WAITS_UNLOCKS_H

#include "analysis/waits/critical_path.h"
#include "lib/table.h"

/* Copies of the operations, each with a reference to the path to it as its `user_number`. */
typedef table unlocks;

static inline bool is_epoch_of(const dumpi_operation *op, dumpi_pattern pattern) {
    return op->kind == DUMPI_OPERATION_EPOCH && op->scope && op->origin->pattern == pattern;
}

void unlocks_add(unlocks *all, path_tree *paths, const dumpi_operation *unlock, path_end path);
/* When a window is freed, for each of its members. */
void unlocks_forget(unlocks *all, path_tree *paths, const dumpi_operation *member);

/* The latest unlock of a lock that excludes this one, or NULL. It lives until the next change. */
const dumpi_operation *unlocks_find(const unlocks *all, const dumpi_operation *lock);

#endif
