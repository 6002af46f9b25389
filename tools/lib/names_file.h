/* PREFIX.names as bytes: see "The names file" in docs/format.md. The file is not trusted. */
#ifndef DUMPI_LIB_NAMES_FILE_H
#define DUMPI_LIB_NAMES_FILE_H

#include "base/buffer.h"
#include "lib/kept_names.h"
#include <dumpi/result.h>

#define NAMES_SUFFIX ".names"

/* The file for the trace PREFIX-RANK.bin or PREFIX.bin. The caller frees the path. */
char *names_file_beside(const char *trace_path);

/* Fills the zeroed `all`, which stays empty if there is no such file, or after an error. Modules with no
 * build id are left out if the file was made for another run. Errors are as for message_keep(). */
bool names_file_read(const char *path, uint64_t run_id, kept_names *all, dumpi_error *err);

/* Appends the file's bytes, which are the same for the same names. They are packed only if zstd is at hand.
 */
void names_file_encode(const kept_names *all, bool packs, buffer *out);

#endif
