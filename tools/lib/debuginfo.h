/* The symbols and line tables of one program or library. debuginfo.c reads them with libdw; a build without
 * it has debuginfo_none.c. */
#ifndef DUMPI_LIB_DEBUGINFO_H
#define DUMPI_LIB_DEBUGINFO_H

#include <stdbool.h>
#include <stdint.h>

typedef struct debuginfo debuginfo;

/* The caller frees the texts. What is unknown is NULL. */
typedef struct debuginfo_line {
    char *function, *file;
    int number;
    struct debuginfo_line *outer; /* the call of this function, if that was inlined */
} debuginfo_line;

/* NULL if the file is unreadable or is not the build with this id ("" matches any). `*complaint` then gets a
 * message for the user, which the caller frees. */
debuginfo *debuginfo_open(const char *path, const char *build_id, char **complaint);
/* Accepts NULL. */
void debuginfo_close(debuginfo *info);

/* `innermost` asks for the function whose text was inlined at `address`, rather than the one around it. */
debuginfo_line debuginfo_find(debuginfo *info, uint64_t address, bool innermost);

#endif
