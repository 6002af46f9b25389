#include "objects/traffic_plan.h"

#include "objects/members.h"
#include "recorder/recording.h"
#include "rules/shares.h"

SPECIALIZED traffic_plan *new_plan(recording *self, size_t peers) {
    traffic_plan *plan = recording_scratch(self, sizeof *plan + (1 + peers) * sizeof *plan->items);
    if (plan) {
        plan->due = 0;
        plan->is_unsized = false;
        plan->group = NULL;
        plan->count = 0;
    }
    return plan;
}

static int64_t known_size(traffic_plan *plan, int64_t bytes) {
    plan->is_unsized |= bytes == SIZE_UNKNOWN;
    return bytes == SIZE_UNKNOWN ? 0 : bytes;
}

static void add_sizes(traffic_plan *plan, traffic_class kind, int64_t bytes, int64_t sent) {
    bool has_class = !plan->is_unsized || (kind == TRAFFIC_OF_COLLECTIVES && bytes);
    plan->items[plan->count++] = (traffic_item){
        {TOTAL_SIZES, (uint8_t)kind, .index = has_class ? size_class_of(bytes) : SIZE_CLASS_UNKNOWN},
        bytes,
        sent};
}

static void add_peer(traffic_plan *plan, peer_class kind, int32_t world, int64_t bytes) {
    plan->items[plan->count++] = (traffic_item){{TOTAL_PEER, (uint8_t)kind, .index = world}, bytes, 0};
}

static int32_t world_rank_of(dumpi_kind kind, int64_t id, int64_t rank) {
    object *scope = object_with_id(kind, id);
    return scope ? member_at(members_of(scope), rank) : PEER_UNKNOWN;
}

static int64_t bytes_of(recording *self, const dumpi_call *call, const call_meaning *meaning,
                        dumpi_direction direction) {
    int64_t bytes = size_times(object_type_size(self, call_number(call, meaning->types[direction], 0)),
                               call_elements(call, meaning, direction));
    return meaning->partitions == NO_PARAM ? bytes
                                           : size_times(bytes, call_number(call, meaning->partitions, -1));
}

static traffic_plan *plan_send(recording *self, int64_t comm, int64_t dest, int64_t bytes) {
    traffic_plan *plan = dest == DUMPI_RANK_NULL ? NULL : new_plan(self, 1);
    if (plan) {
        bytes = known_size(plan, bytes);
        add_sizes(plan, TRAFFIC_OF_MESSAGES, bytes, bytes);
        add_peer(plan, PEER_SENT, world_rank_of(DUMPI_KIND_COMM, comm, dest), bytes);
    }
    return plan;
}

traffic_plan *traffic_plan_of_send(recording *self, const request_facts *facts) {
    return plan_send(self, facts->comm, facts->peer,
                     size_times(object_type_size(self, facts->datatype), facts->count));
}

/* For what has no status to tell its size. */
static traffic_plan *plan_due(recording *self, int64_t bytes) {
    traffic_plan *plan = new_plan(self, 0);
    if (plan)
        plan->due = known_size(plan, bytes);
    return plan;
}

static traffic_plan *plan_transfer(recording *self, const dumpi_call *call, const call_meaning *meaning) {
    int64_t target = call_number(call, meaning->target, DUMPI_RANK_NULL), bytes[2];
    traffic_plan *plan = target == DUMPI_RANK_NULL ? NULL : new_plan(self, 2);
    if (!plan)
        return NULL;
    for (dumpi_direction way = DUMPI_OUTWARD; way <= DUMPI_INWARD; way++) {
        int64_t copies = transfer_copies(call, meaning, way);
        bytes[way] = copies ? known_size(plan, size_times(bytes_of(self, call, meaning, way), copies)) : 0;
    }
    plan->due = bytes[DUMPI_INWARD];
    add_sizes(plan, TRAFFIC_OF_TRANSFERS, bytes[DUMPI_OUTWARD] + plan->due, bytes[DUMPI_OUTWARD]);
    int32_t world = world_rank_of(DUMPI_KIND_WIN, call_number(call, meaning->subject, 0), target);
    for (dumpi_direction way = DUMPI_OUTWARD; way <= DUMPI_INWARD; way++)
        if (transfer_goes(call->signature->pattern, way))
            add_peer(plan, way == DUMPI_OUTWARD ? PEER_PUT : PEER_GOT, world, bytes[way]);
    return plan;
}

/* ---- Collectives ---- */

static int64_t size_of_type(void *self, int64_t type) {
    return object_type_size(self, type);
}

static int64_t *room_for_sizes(void *self, size_t count) {
    return recording_scratch(self, count * sizeof(int64_t));
}

static collective_view view_of(recording *self, const dumpi_call *call, const call_meaning *meaning,
                               object *comm) {
    collective_view seen = {call, meaning, size_of_type, room_for_sizes, self, .root = DUMPI_RANK_NULL};
    if (!comm)
        return seen;
    seen.own = (uint32_t)comm->facts.comm.rank;
    seen.size = (uint32_t)comm->facts.comm.size;
    seen.remote_size = (uint32_t)comm->facts.comm.remote_size;
    int64_t root = call_number(call, meaning->root, DUMPI_RANK_NULL);
    if (root < (seen.remote_size ? seen.remote_size : seen.size))
        seen.root = (int32_t)root;
    const neighbour_list *around =
        call->signature->role == DUMPI_ROLE_NEIGHBOR ? members_neighbours_of(comm) : NULL;
    for (dumpi_direction way = DUMPI_OUTWARD; around && way <= DUMPI_INWARD; way++) {
        seen.neighbours[way] = around->ranks + (way == DUMPI_INWARD ? around->degrees[DUMPI_OUTWARD] : 0);
        seen.degrees[way] = around->degrees[way];
    }
    return seen;
}

/* Equal shares always run to the end of the group. */
static bool is_fan_out(const share_list *shares) {
    return shares->count > 1 && !shares->counts && !shares->peers && !shares->hides_peers;
}

/* An empty block is no message. */
static void add_shares(traffic_plan *plan, const share_list *shares, member_list *peers) {
    if (is_fan_out(shares) && shares->unit) {
        plan->group = peers;
        if (peers)
            plan->items[plan->count++] = (traffic_item){
                {TOTAL_FAN_OUT, .index = peers->number, .extra = (int32_t)shares->first}, shares->unit, 0};
        else
            add_peer(plan, PEER_SHARED, PEER_UNKNOWN, shares->unit * shares->count);
    }
    for (size_t i = 0; !is_fan_out(shares) && i < shares->count; i++)
        if (share_bytes(shares, i) && share_peer(shares, i) != DUMPI_RANK_NULL)
            add_peer(plan, PEER_SHARED,
                     shares->hides_peers ? PEER_UNKNOWN : member_at(peers, share_peer(shares, i)),
                     share_bytes(shares, i));
}

/* Among one rank nothing goes anywhere. */
static traffic_plan *plan_collective(recording *self, const dumpi_call *call, const call_meaning *meaning) {
    object *comm = object_with_id(DUMPI_KIND_COMM, call_number(call, meaning->subject, 0));
    collective_view seen = view_of(self, call, meaning, comm);
    if (seen.size == 1 && !seen.remote_size && call->signature->role == DUMPI_ROLE_COLLECTIVE)
        return NULL;
    share_list lists[2] = {{0}}, *outward = &lists[DUMPI_OUTWARD];
    collective_sizes found = shares_find(&seen, lists);
    traffic_plan *plan = new_plan(self, is_fan_out(outward) ? 1 : 1 + (size_t)outward->count);
    if (!plan)
        return NULL;
    int64_t sent = found.bytes[DUMPI_OUTWARD];
    plan->due = found.bytes[DUMPI_INWARD];
    plan->is_unsized = found.is_unsized;
    if (sent || found.is_unsized)
        add_sizes(plan, TRAFFIC_OF_COLLECTIVES, sent, sent);
    if (sent && comm)
        add_shares(plan, outward, members_of(comm));
    else if (sent)
        add_peer(plan, PEER_SHARED, PEER_UNKNOWN, sent);
    return plan;
}

traffic_plan *traffic_plan_of_call(recording *self, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    const call_meaning *meaning = &summing_meanings[signature->label];
    switch (signature->role) {
    case DUMPI_ROLE_SEND:
    case DUMPI_ROLE_SENDRECV:
        return plan_send(self, call_number(call, meaning->subject, 0),
                         call_number(call, meaning->dest, DUMPI_RANK_NULL),
                         bytes_of(self, call, meaning, DUMPI_OUTWARD));
    case DUMPI_ROLE_RECEIVE:
        return meaning->partitions == NO_PARAM || call_number(call, meaning->source, 0) == DUMPI_RANK_NULL
                   ? NULL
                   : plan_due(self, bytes_of(self, call, meaning, DUMPI_INWARD));
    case DUMPI_ROLE_COLLECTIVE:
    case DUMPI_ROLE_NEIGHBOR:
        return plan_collective(self, call, meaning);
    case DUMPI_ROLE_TRANSFER:
        return plan_transfer(self, call, meaning);
    case DUMPI_ROLE_IO:
        return signature->pattern ? plan_due(self, bytes_of(self, call, meaning, DUMPI_OUTWARD)) : NULL;
    default:
        return NULL;
    }
}
