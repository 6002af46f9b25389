/* Simulates a plan for replay in SimGrid. */
#ifndef DUMPI_SIMULATE_REPLAY_SIMULATION_H
#define DUMPI_SIMULATE_REPLAY_SIMULATION_H

#include "lib/words.h"
#include "simulate/flatten/plan.h"

typedef struct simulation_setup {
    const char *platform;      /* a file of the user's, or NULL */
    const char *platform_text; /* what stands for it then */
    uint32_t ranks_per_node;   /* 0 for as few as the nodes allow */
    bool uses_cpu_time;        /* for computation, in place of wall time */
    words settings;            /* SimGrid's, as KEY:VALUE */
} simulation_setup;

typedef enum delivery_kind {
    DELIVERY_POINT,
    DELIVERY_COLLECTIVE,
    DELIVERY_ONE_SIDED,
    DELIVERY_KINDS
} delivery_kind;

typedef struct deliveries {
    uint64_t messages, bytes;
} deliveries;

typedef struct simulation_result {
    uint32_t nodes, ranks_per_node;
    int64_t predicted_ns;
    int64_t computation_ns; /* the most that any rank has */
    deliveries sent, delivered[DELIVERY_KINDS];
    int scratch_error; /* the errno that stopped it, if the plan could not be read */
    bool finished;
} simulation_result;

/* Both print the error and return false if they fail. */
bool simulation_is_available(void);
/* Consumes the plan's logs. */
bool simulation_run(plan *flat, const simulation_setup *setup, simulation_result *result);

#endif
