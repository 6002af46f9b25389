/* Whether a library can be preloaded into a program. */
#ifndef DUMPI_RUN_BINARY_H
#define DUMPI_RUN_BINARY_H

typedef enum binary_kind {
    BINARY_OTHER, /* a script, or unreadable */
    BINARY_DYNAMIC,
    BINARY_STATIC,     /* names no dynamic linker; nor does a library */
    BINARY_PRIVILEGED, /* set-user-ID or set-group-ID */
    BINARY_FOREIGN     /* for another word size */
} binary_kind;

binary_kind binary_kind_of(const char *path);

#endif
