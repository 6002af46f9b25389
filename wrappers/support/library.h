/* Optional libraries, which are loaded at run time so that the tracer also runs where they are missing. */
#ifndef DUMPI_SUPPORT_LIBRARY_H
#define DUMPI_SUPPORT_LIBRARY_H

#include "support/module.h"
#include <dlfcn.h>

/* The library that the build found at `path`; the copy that the program uses, if there is one. */
static inline void *library_open(const char *path) {
    void *handle = dlopen(module_file_name(path), RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        handle = dlopen(path, RTLD_LAZY);
    return handle ? handle : dlopen(module_file_name(path), RTLD_LAZY);
}

/* For a list of functions: the members of a struct, and statements that fill the struct `api` from `handle`
 * and clear `complete` if one is missing. */
#define LIBRARY_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
#define LIBRARY_BIND(name)                                                                                   \
    api.name = (__typeof__(name) *)as_function(dlsym(handle, #name));                                        \
    complete &= api.name != NULL;

#endif
