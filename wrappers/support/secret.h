/* Keeps secrets out of the trace. A value is one if its name says password, secret, token, credential or key
 * of some kinds. */
#ifndef DUMPI_SUPPORT_SECRET_H
#define DUMPI_SUPPORT_SECRET_H

#include <stdbool.h>
#include <stddef.h>

#define SECRET_MASK "***"

/* The name of an MPI_Info value or a keyval. It may be NULL. */
bool secret_is_named(const char *name);
/* Whether the word of a command that follows `previous` is a secret, as after "--password". */
bool secret_follows(const char *previous, const char *word);

/* Copies a text with SECRET_MASK for each secret in it, such as those of "token=...", "--password ..." and
 * "//user:...@host", or for all of it. Returns the copy's length. It has no NUL, and `out` may be NULL. */
size_t secret_mask(const char *text, size_t length, bool is_secret, char *out);

/* The same for a string, as one that the caller frees. NULL without memory. */
char *secret_masked_copy(const char *text, bool is_secret);

#endif
