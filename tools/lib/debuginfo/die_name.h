/* The name of a function in DWARF, with its classes, namespaces or module. */
#ifndef DUMPI_LIB_DEBUGINFO_DIE_NAME_H
#define DUMPI_LIB_DEBUGINFO_DIE_NAME_H

#include <elfutils/libdw.h>

/* `symbol` is that of the function's code, or NULL. The caller frees the name. NULL if there is none. */
char *die_name(Dwarf_Die *function, const char *symbol);

#endif
