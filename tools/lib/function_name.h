/* Symbols as the programmer wrote them. The caller frees what comes back as `char *`. */
#ifndef DUMPI_LIB_FUNCTION_NAME_H
#define DUMPI_LIB_FUNCTION_NAME_H

#include <stdbool.h>

/* Whether a program that has or needs this symbol holds Fortran. */
bool function_name_shows_fortran(const char *symbol);

/* Demangled, and without the suffixes of clones and versions. Not for several threads. */
char *function_name_of_symbol(const char *symbol, bool may_be_fortran);

#endif
