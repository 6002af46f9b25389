/* Gives each request an id of its own, from its making to its completion. Ids are never used again. */
#ifndef DUMPI_OBJECTS_REQUEST_H
#define DUMPI_OBJECTS_REQUEST_H

#include "container/format.h"
#include "natives.h"
#include "objects/traffic.h"
#include <mpi.h>

/* Where the program keeps a request. Fortran bindings hand C a copy, so their stubs say where. */
typedef struct request_places {
    uintptr_t first, stride;
} request_places;

SPECIALIZED request_places request_places_of(const MPI_Request *handles) {
    const void *in_fortran = this_thread.binding.requests;
    return in_fortran ? (request_places){(uintptr_t)in_fortran, FORTRAN_INTEGER_SIZE}
                      : (request_places){(uintptr_t)handles, sizeof(MPI_Request)};
}

/* Notes in the trace that memory ran out, and returns the id of a request that is not tracked. */
int64_t request_lost(void);

dumpi_definition request_definition(int64_t id, const request_facts *facts, bool is_active);
/* Keeps what its starts will need: a definition if its making is left out, and a plan if there may be totals.
 */
void request_prepare_starts(recording *self, live_request *made);

HELPER int64_t request_new(recording *self, const MPI_Request *made, request_facts facts) {
    if (UNLIKELY(*made == MPI_REQUEST_NULL))
        return DUMPI_ID_REQUEST_NULL;
    facts.poster = facts.persistent || self->call.muted ? 0 : facts.origin;
    facts.path = self->call.frame->path;
    request_lock *held = request_table_enter(&self->requests);
    live_request *added =
        request_table_add(&self->requests, HANDLE(*made), request_places_of(made).first, facts);
    int64_t id = added ? added->id : 0;
    if (recording_keeps_totals(self) && added)
        added->due = self->call.due;
    request_table_leave(held);
    if (facts.persistent && added)
        request_prepare_starts(self, added);
    return LIKELY(id) ? id : request_lost();
}

/* Fills in the ids that are still 0. */
void requests_search(recording *self, int64_t *ids);

/* Records the ids of the requests that a call is given. With `claiming`, requests_release() must follow. */
HELPER bool requests_find(recording *self, dumpi_value *value, const MPI_Request *handles, int64_t count,
                          bool claiming) {
    bool is_sane = (uint64_t)count <= LIMIT_VECTOR && (handles || count == 0);
    int64_t *ids = is_sane ? recording_scratch(self, (size_t)count * (sizeof *ids + sizeof(void *))) : NULL;
    if (UNLIKELY(!ids)) {
        self->call.claims.count = 0;
        return false;
    }
    live_request **found = (live_request **)(void *)(ids + count);
    request_places places = request_places_of(handles);
    bool all_recent = true;
    request_lock *held = request_table_enter(&self->requests);
    for (int64_t i = 0; i < count; i++, places.first += places.stride) {
        live_request *known = *request_table_slot(&self->requests, places.first);
        if (LIKELY(request_fits(known, HANDLE(handles[i]), places.first, claiming))) {
            known->claimed |= claiming;
            found[i] = known;
            ids[i] = known->id;
        } else {
            found[i] = NULL;
            ids[i] = handles[i] == MPI_REQUEST_NULL ? DUMPI_ID_REQUEST_NULL : 0;
            all_recent &= ids[i] != 0;
        }
    }
    request_table_leave(held);
    self->call.claims = (request_claims){found, handles, count, claiming, all_recent};
    if (UNLIKELY(!all_recent))
        requests_search(self, ids);
    *value = (dumpi_value){count, .numbers = ids};
    return true;
}

HELPER bool request_find(recording *self, dumpi_value *value, const MPI_Request *handle, bool claiming) {
    dumpi_value ids;
    if (!requests_find(self, &ids, handle, 1, claiming))
        return false;
    value->number = ids.numbers[0];
    return true;
}

/* Whether the handles are still those of the thread's last call, which has completed none. */
SPECIALIZED bool requests_are_same(const recording *self, const MPI_Request *handles, int64_t count) {
    live_request *const *found = self->call.claims.found;
    for (int64_t i = 0; i < count; i++)
        if (UNLIKELY(HANDLE(handles[i]) != (found[i] ? found[i]->handle : HANDLE(MPI_REQUEST_NULL))))
            return false;
    return true;
}

/* For a request that is passed by value, and so has no address but in Fortran. */
bool request_find_value(recording *self, dumpi_value *value, MPI_Request handle);

void requests_release_anywhere(recording *self);

/* Forgets the claimed requests that MPI has set to MPI_REQUEST_NULL. */
HELPER void requests_release(recording *self) {
    request_claims *claims = &self->call.claims;
    if (UNLIKELY(!claims->all_recent)) {
        requests_release_anywhere(self);
        return;
    }
    const MPI_Request *handles = claims->handles;
    live_request **found = claims->found;
    request_lock *held = request_table_enter(&self->requests);
    for (int64_t i = 0, count = claims->count; i < count; i++) {
        live_request *claimed = found[i];
        if (claimed && handles[i] == MPI_REQUEST_NULL)
            request_table_remove(&self->requests, claimed);
        else if (claimed)
            claimed->claimed = false;
    }
    request_table_leave(held);
    claims->count = 0;
}

HELPER void requests_start(const recording *self) {
    for (int64_t i = 0; i < self->call.claims.count; i++) {
        live_request *started = self->call.claims.found[i];
        if (started) {
            started->facts.poster = self->call.muted ? 0 : self->call.frame->label;
            started->facts.path = self->call.frame->path;
            POKE(started->idle, false);
            POKE(started->cancel_asked, false);
        }
    }
}

void requests_cancel(const recording *self);

/* After a failed call, its handles still show what it completed. -1 if they show nothing. */
int64_t first_request_freed(const recording *self);

static inline int64_t any_request_freed(const recording *self) {
    return first_request_freed(self) >= 0 ? 1 : -1;
}

#endif
