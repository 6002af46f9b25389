/* Changes what the dynamic linker has bound, and what it will bind. */
#ifndef DUMPI_LOADER_PATCH_H
#define DUMPI_LOADER_PATCH_H

#include "support/symbols.h"

/* A word that the dynamic linker fills with a symbol's address, such as an entry of the global offset table.
 */
typedef struct reference {
    const symbols *from;
    const symbol *to;  /* in the table of `from` */
    uintptr_t address; /* what it holds, less the addend */
} reference;

/* Returns the address that the reference is to have. */
typedef uintptr_t rebinder(const reference *each, void *context);

/* For the references of one module. False if one could not be written. */
bool patch_references_from(const symbols *from, rebinder *rebind, void *context);
/* For those of all modules that lead into `target`. */
bool patch_references_into(const module *target, rebinder *rebind, void *context);

/* Lets patch_symbol() change a module's table, or stops that again. False if the kernel refuses. */
bool patch_unlock_symbols(const symbols *in);
void patch_lock_symbols(const symbols *in);
/* Whoever looks the symbol up from now on gets `address`, or with 0 goes on to the next module. */
void patch_symbol(const symbols *in, symbol *each, uintptr_t address);

#endif
