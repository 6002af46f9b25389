/* Joins what threads write side by side into one output, part after part. The part whose turn it is goes
 * straight through. The others wait in memory, of which they share a fixed amount. */
#ifndef DUMPI_LIB_JOINER_H
#define DUMPI_LIB_JOINER_H

#include "lib/output.h"

typedef struct joiner joiner;

/* When `budget` bytes are waiting, further ones go to a scratch file in `directory`. If that is NULL
 * their writers wait instead, so parts must then begin in order. A failure ends up in the `error` of `out`.
 */
joiner *joiner_new(output *out, size_t budget, const char *directory);
void joiner_free(joiner *all);

/* On any thread. Parts count from 0. A part's `error` is set once writing more is in vain. */
output joiner_begin_part(joiner *all, size_t index);
void joiner_end_part(output *part);

/* For each part in order, once it has ended: writes what is left of it, and gives the next its turn. Sets its
 * `error` if any part has failed. */
void joiner_finish_part(output *part);
/* Drops all further bytes, so that no writer waits. */
void joiner_cancel(joiner *all);

#endif
