#include "objects/request.h"

#include "config/settings.h"
#include "objects/object.h"
#include "recorder/store.h"

int64_t request_lost(void) {
    store_note_loss("requests were not followed, for lack of memory");
    return 0;
}

dumpi_definition request_definition(int64_t id, const request_facts *facts, bool is_active) {
    return (dumpi_definition){.kind = DUMPI_KIND_REQUEST,
                              .id = id,
                              .request = {facts->origin, is_active, facts->peer, facts->tag, facts->comm,
                                          facts->count, facts->datatype}};
}

static void define(recording *self, int64_t id, request_facts facts) {
    static atomic_flag is_announced = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&is_announced))
        store_property(PROPERTY_DEFINES_REQUESTS, "1");
    object_settle_adopted(self, true);
    recording_now(self);
    dumpi_definition definition = request_definition(id, &facts, false);
    store_define(self, &definition);
}

void request_prepare_starts(recording *self, live_request *made) {
    if (self->call.muted)
        define(self, made->id, made->facts);
    if (recording_keeps_totals(self) || configured.max_size)
        traffic_keep_plan(self, made);
}

typedef enum search_kind { BY_ADDRESS, BY_HANDLE, AS_NEW } search_kind;

static live_request *look_up(request_table *table, search_kind how, uint64_t handle, uintptr_t address,
                             bool claiming) {
    if (how == BY_ADDRESS)
        return request_table_at(table, handle, address, claiming);
    if (how == BY_HANDLE)
        return request_table_with(table, handle, claiming);
    return request_table_add(
        table, handle, address,
        (request_facts){.origin = REQUEST_UNKNOWN_ORIGIN, .peer = DUMPI_VALUE_UNDEFINED});
}

/* Returns whether all are found now. */
static bool search_in(recording *self, request_table *table, search_kind how, int64_t *ids) {
    const request_claims *claims = &self->call.claims;
    const MPI_Request *handles = claims->handles;
    request_places places = request_places_of(handles);
    request_lock *held = &table->locked;
    if (table == &self->requests)
        held = request_table_enter(table);
    else
        request_table_lock(table);
    if (how == BY_HANDLE)
        request_table_begin_search(table);
    bool complete = true;
    for (int64_t i = 0; i < claims->count; i++, places.first += places.stride) {
        if (ids[i])
            continue;
        live_request *known = claims->found[i] =
            look_up(table, how, HANDLE(handles[i]), places.first, claims->claiming);
        if (known) {
            known->claimed |= claims->claiming;
            ids[i] = known->id;
        }
        complete &= known != NULL;
    }
    request_table_leave(held);
    return complete;
}

static bool search_everywhere(recording *self, search_kind how, int64_t *ids) {
    bool complete = search_in(self, &self->requests, how, ids);
    for (recording *other = thread_first(); other && !complete; other = other->next)
        complete = other != self && search_in(self, &other->requests, how, ids);
    return complete;
}

/* A request that is found nowhere was made by a function that the tracer does not wrap. */
void requests_search(recording *self, int64_t *ids) {
    if (!search_everywhere(self, BY_ADDRESS, ids) && !search_everywhere(self, BY_HANDLE, ids) &&
        !search_in(self, &self->requests, AS_NEW, ids))
        request_lost();
}

bool request_find_value(recording *self, dumpi_value *value, MPI_Request handle) {
    MPI_Request *copy = recording_scratch(self, sizeof(MPI_Request));
    if (copy)
        *copy = handle;
    return request_find(self, value, copy, false);
}

void requests_release_anywhere(recording *self) {
    request_claims *claims = &self->call.claims;
    const MPI_Request *handles = claims->handles;
    for (int64_t i = 0; i < claims->count; i++) {
        live_request *claimed = claims->found[i];
        if (!claimed)
            continue;
        /* With one thread every table is its own, and with more this is the plain lock. */
        request_table *table = claimed->table;
        request_lock *held = request_table_enter(table);
        if (handles[i] == MPI_REQUEST_NULL)
            request_table_remove(table, claimed);
        else
            claimed->claimed = false;
        request_table_leave(held);
    }
    claims->count = 0;
}

void requests_cancel(const recording *self) {
    live_request *asked = self->call.claims.count ? self->call.claims.found[0] : NULL;
    if (asked)
        POKE(asked->cancel_asked, true);
}

int64_t first_request_freed(const recording *self) {
    const request_claims *claims = &self->call.claims;
    const MPI_Request *handles = claims->handles;
    for (int64_t i = 0; i < claims->count; i++)
        if (claims->found[i] && handles[i] == MPI_REQUEST_NULL)
            return i;
    return -1;
}
