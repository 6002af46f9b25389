/* The program and the libraries that are loaded into it. */
#ifndef DUMPI_SUPPORT_MODULE_H
#define DUMPI_SUPPORT_MODULE_H

#include "support/basics.h"

enum { BUILD_ID_TEXT = 2 * 64 + 1 };

typedef struct module {
    const char *path;     /* as the dynamic linker has it; "" for the program */
    uintptr_t bias;       /* an address, less this, is its link-time address */
    uintptr_t start, end; /* of its segments */
    char build_id[BUILD_ID_TEXT];
} module;

bool module_holding(uintptr_t address, module *out);

/* Calls `visit` with a handle for dlsym() of each loaded library whose file name starts with `prefix`, until
 * it returns true. Returns whether it did. */
bool module_each(const char *prefix, bool (*visit)(void *handle, void *context), void *context);

/* The caller frees it. NULL if it is unknown. */
char *module_absolute_path(const char *path);

const char *module_file_name(const char *path);

#endif
