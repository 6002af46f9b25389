/* Optional libraries, which are loaded at run time so that dumpi also runs where they are missing. */
#ifndef DUMPI_BASE_LIBRARY_H
#define DUMPI_BASE_LIBRARY_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The library that the build found at `path`; the copy that the program uses, if there is one. */
static inline void *library_open(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle)
        handle = dlopen(path, RTLD_LAZY);
    return handle ? handle : dlopen(name, RTLD_LAZY);
}

/* Sets the function pointer at `pointer`. False if the library has no such function. */
static inline bool library_find(void *handle, const char *name, void *pointer) {
    return (*(void **)pointer = dlsym(handle, name)) != NULL;
}

/* For a list of functions: the members of a struct, and statements that fill the struct `api` from `handle`
 * and clear `complete` if one is missing. */
#define LIBRARY_MEMBER(name) __typeof__(name) *name; // NOLINT(bugprone-macro-parentheses)
#define LIBRARY_BIND(name)                                                                                   \
    api.name = (__typeof__(name) *)(uintptr_t)dlsym(handle, #name);                                          \
    complete &= api.name != NULL;

#endif
