/* What the tracer knows about the places that calls come from. */
#ifndef DUMPI_RECORDER_SITE_H
#define DUMPI_RECORDER_SITE_H

#include "recorder/thread.h"

/* Makes the trace explain and name a function's address. */
void site_name_function(recording *self, const void *function);

bool site_is_in_binding(recording *self, const void *site);

/* Whether a Fortran binding makes this call for its own needs, while it serves another. */
bool site_is_binding_query(recording *self, const void *site, unsigned label);

/* True only if an earlier site_is_binding_query() said no. */
static inline bool site_is_known_as_own(const recording *self, const void *site) {
    return self->own_sites[hash_slot((uintptr_t)site, OWN_SITE_BITS)] == site;
}

#endif
