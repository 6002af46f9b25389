/* Functions, inlined calls and lines from a module's DWARF. Each unit is indexed when it is first needed:
 * libdw's own search starts over for each address, and misses Fortran's module procedures and nested
 * functions. */
#ifndef DUMPI_LIB_DEBUGINFO_SCOPES_H
#define DUMPI_LIB_DEBUGINFO_SCOPES_H

#include "lib/code_line.h"
#include "lib/debuginfo/intervals.h"
#include <elfutils/libdwfl.h>

typedef struct scopes {
    Dwarf_Addr bias;
    ARRAY_OF(struct scopes_unit) units;
    intervals code; /* the owner is a unit's index */
} scopes;

scopes scopes_of(Dwfl_Module *module);

/* Fills the zeroed `line` as far as it can, and returns the outermost of its chain. `symbol` is the one at
 * the address, or NULL. */
code_line *scopes_find(scopes *all, uint64_t address, const char *symbol, code_line *line);

#endif
