/* What a tracer shows to the loader. */
#include "control/annotations.h"
#include "entry/tracer.h"
#include "job/describe.h"
#include "recorder/bus_error.h"
#include "recorder/gate.h"

/* The linker gathers what shared.c lists. */
extern INTERNAL const tracer_entry __start_tracer_entries[], __stop_tracer_entries[];

static void enter_function(void *function, void *site) {
    annotations_add_function(DUMPI_CALL_Function_enter, function, site, &ORIGIN(false));
}

static void exit_function(void *function, void *site) {
    annotations_add_function(DUMPI_CALL_Function_exit, function, site, &ORIGIN(false));
}

/* The mask is left as asked for until the thread's next MPI call. */
static void before_blocking_bus(void) {
    if (this_thread.self)
        gate_renew_own();
}

#define CONTROL(name) .name = libdumpi_##name,

extern EXPORTED const tracer own __asm__(TRACER_SYMBOL);
const tracer own = {.mpi_path = DUMPI_MPI_PATH,
                    .calls = &wrapped_calls,
                    .entries = __start_tracer_entries,
                    .entries_end = __stop_tracer_entries,
                    .host = &linkage_host,
                    .enter_function = enter_function,
                    .exit_function = exit_function,
                    .hide_bus_handler = bus_error_hide,
                    .renew_bus_handler = bus_error_renew,
                    .before_blocking_bus = before_blocking_bus,
                    EACH_CONTROL(CONTROL)};

__attribute__((constructor)) static void introduce(void) {
    linkage_tracer = &own;
}
