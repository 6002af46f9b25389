/* The modules, frames and paths that this process's trace defines. Any thread may call these, and so may a
 * signal handler: they do not use the heap, and finding a known path takes no lock. */
#ifndef DUMPI_RECORDER_PATH_TABLE_H
#define DUMPI_RECORDER_PATH_TABLE_H

#include "support/cfi.h"
#include "support/module.h"

/* It never changes, and outlives its library. */
typedef struct known_module {
    uintptr_t start, end;
    uint64_t identity;
    uint64_t bias, tag; /* the tag is added to its addresses, if another module has had any of them */
    uint32_t number;
    bool is_left_out; /* of paths: it is the tracer's, or an MPI's Fortran bindings */
    bool is_libc, is_dynamic, may_be_unloaded;
} known_module;

/* Where a frame goes on. */
typedef struct code_address {
    uintptr_t address;
    const known_module *module; /* NULL if it lies in no code of any */
    cfi_rule rule;
    bool is_interrupted, starts_fiber;
} code_address;

code_address code_address_of(uintptr_t address, bool is_interrupted);

typedef struct walked_path {
    const code_address *const *frames; /* the innermost first */
    unsigned depth;
    bool is_cut;
    bool is_of_function; /* an instrumented one, whose many paths must not crowd out those of MPI calls */
    uint32_t *hints; /* the thread's own, one for each level: the next path often has the same outer frames */
} walked_path;

/* When the table is nearly full, a new path is cut after its innermost frame. 0 if not even that has room. */
uint16_t path_table_number(walked_path path);

#endif
