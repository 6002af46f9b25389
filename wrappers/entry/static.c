/* libdumpi.a: the standard's way, in which MPI_X calls PMPI_X. */
#define ENTRY_LINKAGE EXPORTED
#define ENTRY_PREFIX ""
#define ENTRY_REAL(type, id, symbol, base)                                                                   \
    extern type real_##id __asm__("PMPI_" base);                                                             \
    type *real = real_##id // NOLINT(bugprone-macro-parentheses)
#define ENTRY_WITH_FORTRAN 0

#include "entry/definitions.h"
