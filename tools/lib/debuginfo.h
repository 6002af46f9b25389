/* The symbols and debug information of one program or library. debuginfo.c reads them with libdw; a build
 * without it has debuginfo_none.c. Not for several threads. */
#ifndef DUMPI_LIB_DEBUGINFO_H
#define DUMPI_LIB_DEBUGINFO_H

#include "lib/code_line.h"
#include <stdbool.h>
#include <stdint.h>

typedef struct debuginfo debuginfo;

/* NULL if the file is unreadable or is not the build with this id ("" matches any). `*complaint` then gets a
 * message for the user. Both live as long as the process. */
debuginfo *debuginfo_open(const char *path, const char *build_id, char **complaint);

/* Whether it has more than symbols. Reading those is slow, and left to the first debuginfo_find(). */
bool debuginfo_has_lines(debuginfo *info);

/* The innermost function at a link-time address. `start` is that of its unwind entry, or 0. Never NULL; it
 * lives as long as the process. */
const code_line *debuginfo_find(debuginfo *info, uint64_t address, uint64_t start);

#endif
