/* The names of a run's files. New texts come from `pool`, and are NULL without memory. */
#ifndef DUMPI_FILE_PATH_H
#define DUMPI_FILE_PATH_H

#include "base/arena.h"
#include <stdbool.h>

bool path_ends_with(const char *path, const char *suffix);
/* What follows the last slash. */
const char *path_name(const char *path);
/* `name` in the directory of the file `path`. */
char *path_beside(arena *pool, const char *path, const char *name);
/* Replaces the suffix `from`, if the path has it. */
char *path_with_suffix(arena *pool, const char *path, const char *from, const char *to);

/* Takes "PREFIX-RANK.bin" apart; false for any other name. */
bool path_split_rank(const char *path, size_t *prefix_length, uint32_t *rank);

/* Makes the renames and removals in the directory of `path` last, as far as the file system can. */
void path_sync_directory(arena *pool, const char *path);

#endif
