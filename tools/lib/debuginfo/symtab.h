/* The functions of a module's symbol table or, if it is stripped, of its dynamic symbols. libdw's own search
 * reads the whole table for each address, and falls back on whatever symbol comes before. */
#ifndef DUMPI_LIB_DEBUGINFO_SYMTAB_H
#define DUMPI_LIB_DEBUGINFO_SYMTAB_H

#include "lib/debuginfo/intervals.h"
#include <elfutils/libdwfl.h>
#include <stdbool.h>

typedef struct symtab {
    Dwfl_Module *module;
    intervals functions; /* the owner is the symbol's index */
    bool has_fortran;
} symtab;

symtab symtab_read(Dwfl_Module *module);

/* The plainest symbol of the function at `address`, or NULL. `start` is that of its unwind entry, or 0. */
const char *symtab_find(const symtab *all, uint64_t address, uint64_t start);

#endif
