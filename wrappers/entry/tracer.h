/* What the loader and a tracer in lib/dumpi/ know of each other. A prefix may hold tracers of several
 * releases, so any change here needs a new number in TRACER_SYMBOL. */
#ifndef DUMPI_ENTRY_TRACER_H
#define DUMPI_ENTRY_TRACER_H

#include "support/coverage.h"
#include "support/linkage_shared.h"
#include <dumpi/libdumpi/libdumpi.h>
#include <signal.h>

#define TRACER_SYMBOL "dumpi_tracer_1"

/* A module that has a static tracer in it has this note, and then gets no second one. */
#define STATIC_TRACER_OWNER "dumpi"
enum { STATIC_TRACER_NOTE = 1 };

/* A function of MPI, and the tracer's that is to stand in for it. */
typedef struct tracer_entry {
    const char *name;
    any_function *function;
    any_function *_Atomic *next; /* the loader sets this to MPI's before it lets anyone call `function` */
} tracer_entry;

#define EACH_CONTROL(DO)                                                                                     \
    DO(set_profiling)                                                                                        \
    DO(set_profiling_by_name)                                                                                \
    DO(set_output) DO(set_status_output) DO(call_counts) DO(region_begin) DO(region_end) DO(set_keyval)
#define CONTROL_MEMBER(name) __typeof__(libdumpi_##name) *name; // NOLINT(bugprone-macro-parentheses)

typedef struct tracer {
    const char *mpi_path; /* of the library that it was built for, ending in its soname; may be "" */
    const call_names *calls;
    const tracer_entry *entries, *entries_end;
    tracer_host *host;

    /* The public functions, and the hooks of -finstrument-functions. */
    EACH_CONTROL(CONTROL_MEMBER)
    void (*enter_function)(void *function, void *site);
    void (*exit_function)(void *function, void *site);

    /* The program has read or set the action of SIGBUS, or is about to block that signal. */
    void (*hide_bus_handler)(struct sigaction *action);
    void (*renew_bus_handler)(void);
    void (*before_blocking_bus)(void);
} tracer;

#endif
