#include "analysis/matrix/traffic_rank.h"

#include "lib/table.h"
#include <stdlib.h>

enum { SMALLEST_FAN_OUT = 8, MOST_FAN_OUTS = 16 };

/* Calls of one collective that each send the same to all of the same peers. They are summed first and become
 * edges later, so that a call takes no time in proportion to its communicator. */
typedef struct fan_out {
    const dumpi_scope *scope;
    const dumpi_signature *origin;
    size_t count;
    int32_t *peers;
    traffic_sums each;
} fan_out;

typedef struct reading {
    traffic *part;
    const selection *choice;
    uint32_t rank;
    table edges; /* by both ends */
    fan_out fan_outs[MOST_FAN_OUTS];
    size_t fan_outs_made;
} reading;

static void add_edge(reading *work, traffic_kind kind, dumpi_direction direction, int32_t peer,
                     traffic_sums sums) {
    if (peer == DUMPI_RANK_NULL || (kind == TRAFFIC_COLLECTIVE && peer == (int32_t)work->rank))
        return;
    if (peer < 0) {
        traffic_add(&work->part->unknown_peer, sums);
        return;
    }
    uint32_t from = direction == DUMPI_OUTWARD ? work->rank : (uint32_t)peer;
    uint32_t to = direction == DUMPI_OUTWARD ? (uint32_t)peer : work->rank;
    traffic_edge *edge = table_at(&work->edges, TABLE_KEY(from, to));
    *edge = (traffic_edge){from, to, edge->sums};
    traffic_add(&edge->sums, sums);
    traffic_add(&work->part->by_kind[kind], sums);
}

static void add_fan_out_edges(reading *work, fan_out *old) {
    for (size_t i = 0; i < old->count; i++)
        add_edge(work, TRAFFIC_COLLECTIVE, DUMPI_OUTWARD, old->peers[i], old->each);
    free(old->peers);
}

/* NULL if its peers may get different amounts. */
static fan_out *fan_out_of(reading *work, const dumpi_operation *op, size_t count) {
    for (fan_out *known = work->fan_outs; known < work->fan_outs + MOST_FAN_OUTS; known++)
        if (known->scope == op->scope && known->origin == op->origin && known->count == count)
            return known;
    if (has_vector(op->origin) || op->origin->role == DUMPI_ROLE_NEIGHBOR)
        return NULL;
    fan_out *made = &work->fan_outs[work->fan_outs_made++ % MOST_FAN_OUTS];
    add_fan_out_edges(work, made);
    *made = (fan_out){op->scope, op->origin, count, memory_zeroed(count, sizeof *made->peers), {0}};
    for (size_t i = 0; i < count; i++)
        made->peers[i] = dumpi_operation_share(op, DUMPI_OUTWARD, i).peer;
    return made;
}

/* An empty block of a collective is no message. */
static void add_collective(reading *work, const dumpi_operation *op) {
    size_t count = op->sent_bytes ? dumpi_operation_share_count(op, DUMPI_OUTWARD) : 0;
    fan_out *alike = count >= SMALLEST_FAN_OUT ? fan_out_of(work, op, count) : NULL;
    if (alike)
        traffic_add(&alike->each, (traffic_sums){1, dumpi_operation_share(op, DUMPI_OUTWARD, 0).bytes});
    for (size_t i = 0; !alike && i < count; i++) {
        dumpi_share share = dumpi_operation_share(op, DUMPI_OUTWARD, i);
        if (share.bytes)
            add_edge(work, TRAFFIC_COLLECTIVE, DUMPI_OUTWARD, share.peer, (traffic_sums){1, share.bytes});
    }
    if (op->sent_bytes && !op->scope)
        traffic_add(&work->part->unknown_peer, (traffic_sums){1, op->sent_bytes});
}

static void add_transfer(reading *work, const dumpi_operation *op) {
    for (dumpi_direction direction = DUMPI_OUTWARD; direction <= DUMPI_INWARD; direction++)
        if (dumpi_operation_share_count(op, direction))
            add_edge(work, TRAFFIC_ONE_SIDED, direction, op->peer,
                     (traffic_sums){1, dumpi_operation_share(op, direction, 0).bytes});
}

/* TRAFFIC_KINDS if it sends nothing. */
static traffic_kind kind_of(const dumpi_operation *op) {
    if (op->kind == DUMPI_OPERATION_SEND && op->outcome != DUMPI_OUTCOME_CANCELLED)
        return TRAFFIC_POINT_TO_POINT;
    if (op->kind == DUMPI_OPERATION_COLLECTIVE && !is_solitary(op) &&
        (op->sent_bytes || op->flags & DUMPI_OPERATION_SIZE_UNKNOWN))
        return TRAFFIC_COLLECTIVE;
    return op->kind == DUMPI_OPERATION_TRANSFER ? TRAFFIC_ONE_SIDED : TRAFFIC_KINDS;
}

static void add_operation(reading *work, const dumpi_operation *op) {
    traffic_kind kind = kind_of(op);
    if (op->file_bytes && op->user_number && op->outcome != DUMPI_OUTCOME_PENDING)
        traffic_add(&work->part->files, (traffic_sums){1, op->file_bytes});
    if (kind == TRAFFIC_KINDS || !op->user_number)
        return;
    if (!(work->part->kinds >> kind & 1)) {
        traffic_add(&work->part->left_out[kind],
                    (traffic_sums){1, op->sent_bytes + (kind == TRAFFIC_ONE_SIDED ? op->received_bytes : 0)});
        return;
    }
    work->part->unsized += !!(op->flags & DUMPI_OPERATION_SIZE_UNKNOWN);
    if (kind == TRAFFIC_POINT_TO_POINT)
        add_edge(work, kind, DUMPI_OUTWARD, op->peer, (traffic_sums){1, op->sent_bytes});
    else if (kind == TRAFFIC_COLLECTIVE)
        add_collective(work, op);
    else
        add_transfer(work, op);
}

static void select_posted(reading *work, const dumpi_event *event) {
    dumpi_role role = event->call->signature->role;
    for (size_t i = 0; i < event->posted_count; i++) {
        event->posted[i]->user_number = 1;
        /* The first operation of a call that also receives is its send. */
        if (is_opaque(event->posted[i], event->call) && role != DUMPI_ROLE_RECEIVE && !i)
            work->part->opaque +=
                work->part->kinds >>
                    (role == DUMPI_ROLE_TRANSFER ? TRAFFIC_ONE_SIDED : TRAFFIC_POINT_TO_POINT) &
                1;
    }
}

/* ---- Totals ---- */

typedef struct peer_source {
    reading *work;
    traffic_kind kind;
    dumpi_direction direction;
} peer_source;

static void add_peer_total(void *context, const dumpi_peer_total *total) {
    const peer_source *from = context;
    if (!from->work->choice->skipped[total->signature->label])
        add_edge(from->work, from->kind, from->direction, total->peer,
                 (traffic_sums){total->messages, total->bytes});
}

static void add_size_class(traffic *part, const dumpi_size_class *class) {
    static const traffic_kind kinds[] = {[DUMPI_SIZES_OF_MESSAGES] = TRAFFIC_POINT_TO_POINT,
                                         [DUMPI_SIZES_OF_COLLECTIVES] = TRAFFIC_COLLECTIVE,
                                         [DUMPI_SIZES_OF_TRANSFERS] = TRAFFIC_ONE_SIDED};
    traffic_sums sums = {class->count, class->bytes};
    if (class->kind >= COUNT_OF(kinds))
        traffic_add(&part->files, sums);
    else if (!(part->kinds >> kinds[class->kind] & 1))
        traffic_add(&part->left_out[kinds[class->kind]], sums);
    else if (class->bits == DUMPI_SIZE_UNKNOWN)
        part->unsized += class->count;
}

static void add_totals(reading *work, reader *from, const dumpi_totals *totals) {
    peer_source sources[] = {[DUMPI_PEER_SENT] = {work, TRAFFIC_POINT_TO_POINT, DUMPI_OUTWARD},
                             [DUMPI_PEER_SHARED] = {work, TRAFFIC_COLLECTIVE, DUMPI_OUTWARD},
                             [DUMPI_PEER_PUT] = {work, TRAFFIC_ONE_SIDED, DUMPI_OUTWARD},
                             [DUMPI_PEER_GOT] = {work, TRAFFIC_ONE_SIDED, DUMPI_INWARD}};
    dumpi_error err;
    for (dumpi_peer_kind kind = 0; kind < COUNT_OF(sources); kind++)
        if (work->part->kinds >> sources[kind].kind & 1 &&
            dumpi_totals_each_peer(totals, kind, add_peer_total, &sources[kind], &err) != DUMPI_OK)
            reader_fail(from, &err);
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++)
        for (size_t k = 0; !work->choice->skipped[row->signature->label] && k < row->size_count; k++)
            add_size_class(work->part, &row->sizes[k]);
}

/* ---- The rank ---- */

int traffic_compare_edges(const void *left_item, const void *right_item) {
    const traffic_edge *left = left_item, *right = right_item;
    return left->from != right->from ? COMPARE(left->from, right->from) : COMPARE(left->to, right->to);
}

void traffic_read_rank(traffic *part, reader *from) {
    reading work = {part, &from->in->choice, from->rank, .edges = TABLE_OF(traffic_edge)};
    dumpi_totals *totals = reader_open_totals(from);
    bool needs_calls = !reader_has_all_in(from, totals);
    if (totals)
        add_totals(&work, from, totals);
    dumpi_totals_close(totals);
    for (const dumpi_event *event; needs_calls && (event = reader_next_event(from));) {
        if (event->posted_count && selection_has_call(&from->in->choice, event->call, from->in->origin_ns))
            select_posted(&work, event);
        for (size_t i = 0; i < event->completed_count; i++)
            add_operation(&work, event->completed[i]);
    }
    for (size_t i = 0; i < MOST_FAN_OUTS; i++)
        add_fan_out_edges(&work, &work.fan_outs[i]);
    size_t position = 0;
    for (const traffic_edge *edge; (edge = table_next(&work.edges, &position));)
        *ARRAY_ADD(part->edges) = *edge;
    table_free(&work.edges);
    ARRAY_SORT(part->edges, traffic_compare_edges);
    *ARRAY_ADD(part->locations) = location_of(from->rank, from->trace);
}
