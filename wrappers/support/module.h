/* The program and the libraries that are loaded into it. */
#ifndef DUMPI_SUPPORT_MODULE_H
#define DUMPI_SUPPORT_MODULE_H

#include "support/basics.h"
#include <limits.h>
#include <link.h>

enum { BUILD_ID_TEXT = 2 * 64 + 1 };

typedef struct module {
    const char *path;     /* as the dynamic linker has it; "" for the program */
    uintptr_t bias;       /* an address, less this, is its link-time address */
    uintptr_t start, end; /* of its segments */
    const ElfW(Phdr) * segments;
    size_t segment_count;
} module;

static inline bool module_spans(const module *of, uintptr_t address) {
    return address - of->start < of->end - of->start;
}

bool module_holding(uintptr_t address, module *out);
module module_program(void);

/* Calls `visit` for each module in the order of loading, until it returns true. Returns whether it did.
 * `visit` must not call dlopen(), which can deadlock there. */
bool module_each(bool (*visit)(const module *each, void *context), void *context);

/* The segment of that type, and for PT_LOAD the one that holds `address`; or NULL. */
const ElfW(Phdr) * module_segment(const module *of, ElfW(Word) type, uintptr_t address);

/* The content of an ELF note, or NULL. */
const uint8_t *module_note(const module *of, const char *owner, ElfW(Word) type, size_t *length);
/* In hexadecimal, or "". */
void module_build_id(const module *of, char text[BUILD_ID_TEXT]);

/* Tells apart the modules that have had one address. */
uint64_t module_identity(const module *of);

/* A trace adds a multiple of this to the addresses of a module, if another has had any of them. */
#define MODULE_TAG_STEP (UINT64_C(1) << 48)

/* No module is unloaded while `run` runs. It may ask about modules, but must not call dlopen(). */
void module_while_loaded(void (*run)(void *context), void *context);

/* How often a module has been unloaded, and loaded. */
uint64_t module_unloads(void);
uint64_t module_loads(void);

/* The absolute path of its file, whatever the directory has become since. It does not use the heap. */
void module_file(const module *of, char out[PATH_MAX]);

/* The caller frees it. NULL if it is unknown. */
char *module_absolute_path(const char *path);

/* For messages: without the detours of a run path. The caller frees it. NULL without memory. */
char *module_shown_path(const module *of);

const char *module_file_name(const char *path);

/* Whether the file is the C library, or a part of it such as the dynamic linker. */
bool module_is_libc(const char *path);
/* Whether the file is one of an MPI's Fortran libraries. */
bool module_is_binding(const char *path);

#endif
