/* All that the generated wrappers use. */
#ifndef DUMPI_CALLS_WRAPPER_H
#define DUMPI_CALLS_WRAPPER_H

#include "calls/callback.h"
#include "calls/capture.h"
#include "calls/significance.h"
#include "calls/status.h"
#include "job/job.h"
#include "objects/comm.h"
#include "objects/datatype.h"
#include "objects/object_tracker.h"
#include "recorder/repeat.h"
#include "recorder/site.h"

/* The recorded value of an argument, or -1 if it is absent. */
#define RECORDED(index) (present >> (index)&1 ? args[index].number : -1)

static inline recording *wrapper_enter(unsigned label, const call_origin *origin) {
    return recording_enter(label, origin, &object_tracker);
}

/* As wrapper_enter(), but NULL for a query that a Fortran binding makes for its own needs. */
static inline recording *wrapper_enter_unless_query(unsigned label, const call_origin *origin) {
    recording *self = wrapper_enter(label, origin);
    if (!self || !site_is_binding_query(self, origin->site, label))
        return self;
    self->call.muted = true;
    recording_leave(self);
    return NULL;
}

/* As wrapper_enter(), but records the call even while it is filtered out: it makes a persistent request which
 * no definition can describe. */
static inline recording *wrapper_enter_regardless(unsigned label, const call_origin *origin) {
    recording *self = wrapper_enter(label, origin);
    if (self)
        self->call.muted &= (PEEK(filter.pauses) & PAUSED_FOR_GOOD) != 0;
    return self;
}

#endif
