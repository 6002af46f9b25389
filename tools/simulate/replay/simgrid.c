/* What stands in for simgrid/ in a build without SimGrid. */
#include "lib/message.h"
#include "simulate/replay/simulation.h"

#ifndef DUMPI_SIMGRID_PATH

bool simulation_is_available(void) {
    message_say("this dumpi was built without SimGrid (Debian: libsimgrid-dev), which replay needs; "
                "'dumpi flatten' and 'dumpi convert --to simgrid' work without it");
    return false;
}

bool simulation_run(plan *flat, const simulation_setup *setup, simulation_result *result) {
    (void)flat, (void)setup, (void)result;
    return simulation_is_available();
}

#endif
