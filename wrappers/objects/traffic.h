/* Adds bytes, sizes and peers to a thread's totals. What a call sends counts before MPI gets it, so a killed
 * rank's totals agree with its trace; a call that fails takes that back. What arrives counts on completion,
 * for the call that started it. */
#ifndef DUMPI_OBJECTS_TRAFFIC_H
#define DUMPI_OBJECTS_TRAFFIC_H

#include "objects/object.h"
#include "recorder/recording.h"

/* As in handle_tracker. */
void traffic_begin(recording *self, const dumpi_call *call);
bool traffic_end(recording *self, const dumpi_call *call, int64_t *received);

/* Once a call has made a persistent request, with its inputs in the frame. */
void traffic_keep_plan(recording *self, live_request *made);

/* As traffic_begin(), and fills `known` if it will do for the next such call. */
void traffic_learn(recording *self, known_traffic *known, uint64_t digest);

SPECIALIZED void traffic_add(total *item, int64_t bytes) {
    item->value.sums[TRAFFIC_COUNT]++;
    item->value.sums[TRAFFIC_BYTES] += bytes;
}

/* Before the push of an outermost call. `inputs` has a bit for each argument that bears on its traffic. */
SPECIALIZED void traffic_begin_quickly(recording *self, arg_shapes shapes, const dumpi_value *args,
                                       uint32_t inputs, bool may_go_both_ways) {
    uint64_t digest = call_digest(shapes, self->call.frame->path, args, inputs) +
                      PEEK(object_scopes_made) * UINT64_C(0xbf58476d1ce4e5b9);
    known_traffic *known =
        self->sums.traffic ? &self->sums.traffic[digest >> (64 - KNOWN_TRAFFIC_BITS)] : NULL;
    if (UNLIKELY(!known || known->digest != digest)) {
        traffic_learn(self, known, digest);
        return;
    }
    self->call.due = known->due;
    total *sizes = known->sizes, *peer = known->peer;
    if (!sizes)
        return;
    undo_log *undo = &self->staged.header->undo;
    bool goes_both_ways = may_go_both_ways && known->other_peer;
    undo_keep_at(undo, 0, &sizes->value);
    undo_keep_at(undo, 1, &peer->value);
    if (goes_both_ways)
        undo_keep_at(undo, 2, &known->other_peer->value);
    undo_set_count(undo, 0, goes_both_ways ? 3 : 2);
    int64_t sent = known->sent;
    traffic_add(sizes, may_go_both_ways ? known->bytes : sent);
    sizes->value.sums[TRAFFIC_SENT] += sent;
    self->sums.sent += sent;
    traffic_add(peer, known->peer_bytes);
    if (goes_both_ways)
        traffic_add(known->other_peer, known->due);
}

/* What a blocking receive has got; -1 if that takes traffic_end(). */
SPECIALIZED int64_t traffic_of_status(const dumpi_value *status, bool is_present) {
    return is_present ? status->statuses->bytes : -1;
}

/* In place of traffic_end(), for a completion that has succeeded and has a status for each request that it
 * has ended. False if it has left some of those to traffic_end(). */
SPECIALIZED bool traffic_complete_quickly(recording *self, const dumpi_value *statuses, const int *indices) {
    const request_claims *claims = &self->call.claims;
    for (int64_t i = 0; i < statuses->number; i++) {
        uint64_t index = (uint64_t)(indices ? indices[i] : i);
        live_request *ended = index < (uint64_t)claims->count ? claims->found[index] : NULL;
        if (!ended || !ended->facts.poster)
            continue;
        if (UNLIKELY(ended->facts.status_kind > STATUS_OF_MESSAGE || PEEK(ended->cancel_asked) ||
                     ended->plan))
            return false;
        int64_t received =
            ended->facts.status_kind == STATUS_OF_MESSAGE ? statuses->statuses[i].bytes : ended->due;
        if (received) {
            total *row = total_table_find(
                &self->sums.table, summing_key(TOTAL_CALLS, ended->facts.poster, ended->facts.path, 0));
            if (UNLIKELY(!row))
                return false;
            total_change(self, row)->sums[CALLS_RECEIVED] += received;
        }
        ended->facts.poster = 0;
    }
    return true;
}

#endif
