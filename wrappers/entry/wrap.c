/* libdumpi_wrap.a: for the linker's --wrap, since a static MPI has PMPI_X and may not be overridden. Stubs
 * for bindings that the program does not link are hidden, so that --gc-sections drops them. */
#define ENTRY_LINKAGE INTERNAL
#define ENTRY_PREFIX "__wrap_"
#define ENTRY_REAL(type, id, symbol, base)                                                                   \
    extern type real_##id __asm__("__real_" symbol);                                                         \
    type *real = real_##id // NOLINT(bugprone-macro-parentheses)
#define ENTRY_WITH_FORTRAN 1

#include "entry/definitions.h"
