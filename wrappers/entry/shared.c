/* A tracer for the loader: each function hands on to the one that the loader has put it in front of. The
 * symbols are only for debuggers and backtraces. */
#include "entry/tracer.h"

#define ENTRY_LINKAGE __attribute__((visibility("protected")))
#define ENTRY_PREFIX "traced_"
/* The test never fails. GCC allots registers better with it, which saves a call about 1 ns. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ENTRY_REAL(type, id, symbol, base)                                                                   \
    static any_function *_Atomic next;                                                                       \
    __attribute__((section("tracer_entries"), used,                                                          \
                   aligned(sizeof(void *)))) static const tracer_entry listed = {                            \
        symbol, (any_function *)entry_##id, &next};                                                          \
    type *real = (type *)PEEK(next);                                                                         \
    if (UNLIKELY(!real))                                                                                     \
    __builtin_trap()
// NOLINTEND(bugprone-macro-parentheses)
#define ENTRY_WITH_FORTRAN 1
#define ENTRY_INLINES

#include "entry/definitions.h"
