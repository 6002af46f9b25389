#include "objects/traffic.h"

#include "codec/tables.h"
#include "objects/members.h"
#include "objects/traffic_plan.h"
#include "rules/sizes.h"
#include <stdlib.h>

/* The call that bytes count for. */
typedef struct poster {
    uint16_t label, path;
} poster;

static poster poster_of_call(const dumpi_call *call) {
    return (poster){call->signature->label, (uint16_t)call->path};
}

static total_key key_for(poster by, total_key key) {
    key.label = by.label;
    key.path = key.kind == TOTAL_PEER || key.kind == TOTAL_FAN_OUT ? 0 : by.path;
    return key;
}

static int64_t *change(recording *self, poster by, total_key key) {
    return total_table_change(self, key_for(by, key));
}

/* `sign` is -1 to take it back. */
static void apply(recording *self, poster by, const traffic_plan *plan, int64_t sign) {
    if (plan && plan->group)
        members_put_in_totals(self, plan->group);
    if (plan && plan->is_unsized)
        change(self, by, (total_key){.kind = TOTAL_DOUBTS})[DOUBTS_UNSIZED] += sign;
    for (size_t i = 0; plan && i < plan->count; i++) {
        const traffic_item *item = &plan->items[i];
        int64_t *sums = change(self, by, item->key);
        sums[TRAFFIC_COUNT] += sign;
        sums[TRAFFIC_BYTES] += sign * item->bytes;
        sums[TRAFFIC_SENT] += sign * item->sent;
        self->sums.sent += sign * item->sent;
    }
}

/* ---- Persistent requests ---- */

void traffic_keep_plan(recording *self, live_request *made) {
    summing_learn_meanings();
    dumpi_call call = summing_view(self);
    const traffic_plan *plan = traffic_plan_of_call(self, &call);
    size_t size = plan ? sizeof *plan + plan->count * sizeof *plan->items : 0;
    if ((made->plan = calloc(1, size ? size : sizeof *plan)) && plan)
        memcpy(made->plan, plan, size);
}

static const dumpi_signature *origin_of(const live_request *known) {
    return known->facts.origin == REQUEST_UNKNOWN_ORIGIN ? NULL : signature_table[known->facts.origin];
}

static bool is_plain(const dumpi_signature *origin, dumpi_role role) {
    return origin && origin->role == role && !(origin->flags & DUMPI_SIGNATURE_PARTITIONED);
}

/* One that was made before the disk filled has only its facts. */
static const traffic_plan *plan_of_request(recording *self, const live_request *known) {
    static const traffic_plan unknown = {.is_unsized = true};
    const dumpi_signature *origin = origin_of(known);
    if (known->plan || !origin || is_plain(origin, DUMPI_ROLE_RECEIVE))
        return known->plan;
    return is_plain(origin, DUMPI_ROLE_SEND) ? traffic_plan_of_send(self, &known->facts) : &unknown;
}

/* ---- Ending a request ---- */

/* With no status, all that is known is the room in the buffer. */
static int64_t size_of_receive(recording *self, poster by, const dumpi_call_status *status, int64_t source,
                               int64_t type, int64_t count) {
    if (source == DUMPI_RANK_NULL || (status && status->bytes >= 0))
        return status && source != DUMPI_RANK_NULL && !status->cancelled ? status->bytes : 0;
    int64_t room = size_times(object_type_size(self, type), count);
    change(self, by,
           (total_key){.kind = TOTAL_DOUBTS})[room == SIZE_UNKNOWN ? DOUBTS_UNSIZED : DOUBTS_AT_MOST]++;
    return room == SIZE_UNKNOWN ? 0 : room;
}

static void add_file_access(recording *self, poster by, const dumpi_signature *origin, int64_t bytes) {
    traffic_class kind = origin->pattern == DUMPI_PATTERN_READ ? TRAFFIC_OF_READS : TRAFFIC_OF_WRITES;
    if (!bytes)
        return;
    int64_t *sums = change(self, by, (total_key){TOTAL_SIZES, (uint8_t)kind, .index = size_class_of(bytes)});
    sums[TRAFFIC_COUNT]++;
    sums[TRAFFIC_BYTES] += bytes;
}

static void end_request(recording *self, live_request *ended, const dumpi_call_status *status) {
    const request_facts *facts = &ended->facts;
    const dumpi_signature *origin = origin_of(ended);
    poster by = {facts->poster, facts->path};
    int64_t received = ended->due;
    ended->facts.poster = 0;
    if (!origin)
        return;
    if (origin->role == DUMPI_ROLE_IO) {
        add_file_access(self, by, origin, ended->due);
        return;
    }
    if (is_plain(origin, DUMPI_ROLE_RECEIVE) || origin->role == DUMPI_ROLE_SENDRECV)
        received = size_of_receive(self, by, status, facts->peer, facts->datatype, facts->count);
    else if (origin->role == DUMPI_ROLE_SEND && status && status->cancelled)
        apply(self, by, plan_of_request(self, ended), -1);
    if (received)
        change(self, by, (total_key){.kind = TOTAL_CALLS})[CALLS_RECEIVED] += received;
}

/* ---- Beginning a call ---- */

static void apply_starts(recording *self, const dumpi_call *call, int64_t sign) {
    for (int64_t i = 0; i < self->call.claims.count; i++) {
        live_request *started = self->call.claims.found[i];
        if (!started || !started->facts.persistent)
            continue;
        /* The call that completed it was not recorded. */
        if (started->facts.poster && sign > 0)
            end_request(self, started, NULL);
        const traffic_plan *plan = plan_of_request(self, started);
        apply(self, poster_of_call(call), plan, sign);
        started->due = plan ? plan->due : 0;
    }
}

static const traffic_plan *apply_call(recording *self, const dumpi_call *call, int64_t sign) {
    if (call->signature->role == DUMPI_ROLE_START)
        apply_starts(self, call, sign);
    const traffic_plan *plan =
        call->signature->flags & DUMPI_SIGNATURE_PERSISTENT ? NULL : traffic_plan_of_call(self, call);
    apply(self, poster_of_call(call), plan, sign);
    self->call.due = plan && sign > 0 ? plan->due : 0;
    return plan;
}

void traffic_begin(recording *self, const dumpi_call *call) {
    apply_call(self, call, 1);
}

void traffic_learn(recording *self, known_traffic *known, uint64_t digest) {
    dumpi_call call = summing_view(self);
    const traffic_plan *plan = apply_call(self, &call, 1);
    size_t count = plan ? plan->count : 0;
    if (!known || (plan && plan->is_unsized) || count == 1 ||
        count > (call.signature->role == DUMPI_ROLE_TRANSFER ? 3 : 2))
        return;
    total *items[3] = {0};
    for (size_t i = 0; i < count; i++)
        items[i] = total_table_at(self, key_for(poster_of_call(&call), plan->items[i].key));
    known->digest = 0;
    atomic_signal_fence(memory_order_seq_cst);
    *known =
        (known_traffic){.sizes = items[0], .peer = items[1], .other_peer = items[2], .due = self->call.due};
    if (count) {
        known->bytes = plan->items[0].bytes;
        known->sent = plan->items[0].sent;
        known->peer_bytes = plan->items[1].bytes;
    }
    atomic_signal_fence(memory_order_seq_cst);
    known->digest = digest;
}

/* ---- Ending a call ---- */

static bool end_requests(recording *self, const dumpi_call *call, const call_meaning *meaning) {
    const request_claims *claims = &self->call.claims;
    bool has_ended_any = false;
    endings all = endings_of(call, meaning);
    for (request_end one; endings_next(&all, &one);) {
        live_request *ended = one.index < (size_t)claims->count ? claims->found[one.index] : NULL;
        has_ended_any |= ended && (ended->facts.poster || !ended->facts.persistent);
        if (ended && ended->facts.poster)
            end_request(self, ended, one.status);
    }
    return has_ended_any;
}

/* A read stops at the end of the file. */
static int64_t size_of_access(int64_t asked, const dumpi_call_status *status) {
    return status && status->bytes >= 0 && status->bytes < asked ? status->bytes : asked;
}

bool traffic_end(recording *self, const dumpi_call *call, int64_t *received) {
    const dumpi_signature *signature = call->signature;
    const call_meaning *meaning = &summing_meanings[signature->label];
    if (meaning->action == ACTION_COMPLETE || meaning->action == ACTION_FREE_REQUEST)
        return end_requests(self, call, meaning);
    if (call_was_refused(call))
        apply_call(self, call, -1);
    if (call_was_refused(call) || meaning->makes_request || (call_is_unfinished(call) && !call->error_class))
        return false;
    const dumpi_call_status *status = call_status(call, meaning, 0);
    if (signature->role == DUMPI_ROLE_RECEIVE || signature->role == DUMPI_ROLE_SENDRECV)
        *received = size_of_receive(self, poster_of_call(call), status, call_number(call, meaning->source, 0),
                                    call_number(call, meaning->types[DUMPI_INWARD], 0),
                                    call_elements(call, meaning, DUMPI_INWARD));
    else if (signature->role == DUMPI_ROLE_IO)
        add_file_access(self, poster_of_call(call), signature, size_of_access(self->call.due, status));
    else if (signature->role == DUMPI_ROLE_COLLECTIVE || signature->role == DUMPI_ROLE_NEIGHBOR ||
             signature->role == DUMPI_ROLE_TRANSFER)
        *received = self->call.due;
    return false;
}
