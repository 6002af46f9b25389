/* SimGrid, loaded only when a replay needs it, so that `dumpi` starts quickly and runs where it is not
 * installed. */
#ifndef DUMPI_SIMULATE_REPLAY_SIMGRID_LIBRARY_H
#define DUMPI_SIMULATE_REPLAY_SIMGRID_LIBRARY_H

#include <simgrid/actor.h>
#include <simgrid/engine.h>
#include <simgrid/host.h>
#include <simgrid/semaphore.h>
#include <stdbool.h>

#define SIMGRID_FUNCTIONS(each)                                                                              \
    each(simgrid_init) each(simgrid_load_platform) each(simgrid_run) each(simgrid_get_clock)                 \
        each(sg_host_count) each(sg_host_list) each(sg_host_get_name) each(sg_host_sendto)                   \
            each(sg_actor_init) each(sg_actor_set_data) each(sg_actor_start_) each(sg_actor_self_get_data)   \
                each(sg_actor_sleep_for) each(sg_sem_init) each(sg_sem_acquire) each(sg_sem_release)

// NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration
#define SIMGRID_POINTER(name) __typeof__(name) *name;

typedef struct simgrid_library {
    SIMGRID_FUNCTIONS(SIMGRID_POINTER)
} simgrid_library;

/* Set by simulation_is_available(). */
extern simgrid_library simgrid;

#endif
