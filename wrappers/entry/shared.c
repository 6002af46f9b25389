/* libdumpi.so: each function hands on to the next of its own name, so that another PMPI tool still runs. */
#include "entry/next.h"

#define ENTRY_LINKAGE EXPORTED
#define ENTRY_PREFIX ""
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ENTRY_REAL(type, id, symbol, base)                                                                   \
    static any_function *_Atomic next;                                                                       \
    any_function *known = PEEK(next);                                                                        \
    type *real = (type *)(LIKELY(known) ? known : next_resolve(&next, symbol))
// NOLINTEND(bugprone-macro-parentheses)
#define ENTRY_WITH_FORTRAN 1

#include "entry/definitions.h"
