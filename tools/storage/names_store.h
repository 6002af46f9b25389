/* Puts the names of a run's code beside its files, or beside a copy of them. */
#ifndef DUMPI_STORAGE_NAMES_STORE_H
#define DUMPI_STORAGE_NAMES_STORE_H

#include "lib/names_file.h"
#include "pass/destination.h"

/* The caller frees it. */
char *names_store_path(const dumpi_run *run);

/* These return false after an error, which they leave in `err` as message_keep() does. */
bool names_store_read(const dumpi_run *run, kept_names *all, dumpi_error *err);
/* Replaces `path` in one step, by a file that is no more open than `traces`. */
bool names_store_replace(const char *path, const kept_names *all, bool packs, const sources *traces,
                         dumpi_error *err);
/* Writes no file if there are no names. */
bool names_store_in(const destination *dest, const kept_names *all, bool packs, dumpi_error *err);

/* For a command that writes a changed copy of a run. They only warn of a failure, since the copy is of use
 * without names. The second is for one rank's finished copy, and leaves any names that are there. */
void names_store_carry(const dumpi_run *run, const destination *dest);
void names_store_carry_to_file(const char *original, const char *copy);

#endif
