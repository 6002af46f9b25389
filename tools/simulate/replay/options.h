/* What the options of `dumpi replay` ask for. */
#ifndef DUMPI_SIMULATE_REPLAY_OPTIONS_H
#define DUMPI_SIMULATE_REPLAY_OPTIONS_H

#include "simulate/replay/cluster.h"
#include "simulate/replay/simulation.h"

typedef struct replay_options {
    const char *source;
    run_input in;
    plan_options plan;
    cluster machine; /* unless the setup has a platform */
    simulation_setup setup;
    bool chooses_clock; /* the run is to decide `uses_cpu_time` */
    contention cores;   /* found once the run is read */
    bool wants_json;
} replay_options;

/* Wrong usage ends the process. */
void replay_options_parse(replay_options *asked, const command *self, int argc, char **argv);

#endif
