/* Defines the functions that the program calls. Each way of linking includes this once, having defined:
 *   ENTRY_LINKAGE           their attributes
 *   ENTRY_PREFIX            a string that starts their symbols
 *   ENTRY_REAL(type, id, symbol, base)   statements that set `real` to the function to hand on to
 *   ENTRY_WITH_FORTRAN      1 for PMPI_X and the Fortran stubs as well as MPI_X
 *   ENTRY_INLINES           optional: hot calls have their quick wrappers inside, which takes long to compile
 * They get their symbols from asm labels, because mpi.h's declarations differ in `const`, or are macros. */
#include "calls/fortran.h"
#include "calls/wrapper.h"
#include "control/pcontrol.h"
#include "layouts.h"
#include "traced.h"

#include "quick.inc"

#define SPREAD(...) __VA_ARGS__

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TRACE_QUICKLY(name, arguments, origin) quick_##name(SPREAD arguments, &origin)
#ifdef ENTRY_INLINES
#define TRACE_INLINE(name, arguments, origin) inline_##name(SPREAD arguments, origin)
#else
#define TRACE_INLINE TRACE_QUICKLY
#endif
#define TRACE_GENERALLY(name, arguments, origin) trace_##name(SPREAD arguments, &origin)

#define DEFINE_ENTRY(prefix, by_pmpi, type, name, pace, parameters, arguments)                               \
    ENTRY_LINKAGE type entry_##prefix##name parameters __asm__(ENTRY_PREFIX #prefix #name);                  \
    type entry_##prefix##name parameters {                                                                   \
        ENTRY_REAL(function_##name, prefix##name, #prefix #name, #name);                                     \
        return TRACE_##pace(name, arguments, ORIGIN(by_pmpi));                                               \
    }

#define DEFINE_PCONTROL(prefix, by_pmpi)                                                                     \
    ENTRY_LINKAGE int entry_##prefix##Pcontrol(int level, ...) __asm__(ENTRY_PREFIX #prefix "Pcontrol");     \
    int entry_##prefix##Pcontrol(int level, ...) {                                                           \
        ENTRY_REAL(function_Pcontrol, prefix##Pcontrol, #prefix "Pcontrol", "Pcontrol");                     \
        va_list rest;                                                                                        \
        va_start(rest, level);                                                                               \
        int outcome = pcontrol_trace(level, rest, real, &ORIGIN(by_pmpi));                                   \
        va_end(rest);                                                                                        \
        return outcome;                                                                                      \
    }

#define FORTRAN_ENTRY(name, symbol, parameters, arguments)                                                   \
    ENTRY_LINKAGE void entry_##symbol parameters __asm__(ENTRY_PREFIX #symbol);                              \
    void entry_##symbol parameters {                                                                         \
        ENTRY_REAL(fortran_##name, symbol, #symbol, "");                                                     \
        stub_##name(SPREAD arguments, real, ORIGIN(false));                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_PCONTROL(MPI_, false)
#if ENTRY_WITH_FORTRAN
DEFINE_PCONTROL(PMPI_, true)
#define ENTRY(...) DEFINE_ENTRY(MPI_, false, __VA_ARGS__) DEFINE_ENTRY(PMPI_, true, __VA_ARGS__)
#include "fortran.inc"
#if defined(OPEN_MPI) && !defined(STANDARD_ABI)
#include "entry/fortran_info.h"
#endif
#else
#define ENTRY(...) DEFINE_ENTRY(MPI_, false, __VA_ARGS__)
#endif
#include "entries.inc"
