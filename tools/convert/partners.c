#include "convert/partners.h"

#include "lib/scope.h"

#include <stdlib.h>

/* A receive whose send is not in the trace would otherwise draw all of that rank's later sends into memory.
 */
enum { MOST_EARLY_SENDS = 1 << 16 };
enum { MOST_IDLE_ROUTES = 1024, NODES_PER_BLOCK = 256 };

bool partners_doubt(const dumpi_operation *op) {
    return (op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE) && op->doubts;
}

bool partners_may_cut_off(const timeline *line, const timeline_rank *of) {
    const uint32_t harmless = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_CLOCKS |
                              DUMPI_DOUBT_IN_PLACE | DUMPI_DOUBT_REGIONS;
    return !(dumpi_atlas_doubts(line->in->atlas, (int32_t)of->rank) & ~harmless);
}

/* The index of the peer, if `op` is of this kind and has a place on a route between selected ranks; else -1.
 */
static int64_t peer_index(const timeline *line, const dumpi_operation *op, dumpi_operation_kind kind) {
    bool has_route = op->kind == kind && op->scope && op->peer >= 0 && op->tag >= 0 &&
                     op->outcome != DUMPI_OUTCOME_CANCELLED;
    return has_route ? run_input_index_of(line->in, op->peer) : -1;
}

static uint16_t series_of(const dumpi_operation *op) {
    return op->sequence > 0 ? (uint16_t)(op->sequence % UINT16_MAX + 1) : 0;
}

uint64_t partners_id(const timeline *line, const timeline_rank *of, const dumpi_operation *op) {
    if (peer_index(line, op, DUMPI_OPERATION_SEND) < 0 || partners_doubt(op))
        return 0;
    return (op->id - 1) * line->in->rank_count + of->index + 1;
}

/* ---- The first reading ---- */

static void file_send(const timeline *line, const timeline_rank *of, const dumpi_operation *op,
                      bucket_writer *to) {
    int64_t receiver = peer_index(line, op, DUMPI_OPERATION_SEND);
    if (receiver < 0)
        return;
    buckets_put(to, (uint32_t)receiver,
                &(partner){.start_ns = timeline_start_of(line, &op->posted),
                           .bytes = op->sent_bytes,
                           .id = partners_id(line, of, op),
                           .posting = partners_place(&op->posted, op->request),
                           .thread = op->posted.thread,
                           .scope = scope_number(op),
                           .tag = op->tag,
                           .series = series_of(op),
                           .is_certain = !partners_doubt(op),
                           .is_shown = timeline_shows(line, &op->posted),
                           .has_size = !(op->flags & DUMPI_OPERATION_SIZE_UNKNOWN)});
}

static void collect_rank(void *context, loop_piece *piece) {
    const partners *all = context;
    const timeline_rank *of = &all->line->ranks[piece->index];
    reader from;
    unsigned how = READ_QUIETLY | (partners_may_cut_off(all->line, of) ? READ_FROM_START : READ_ALL_TIMES);
    if (!reader_open_events(&from, piece, of->rank, how, DUMPI_STREAM_OWN_DOUBTS))
        return;
    bucket_writer *to = buckets_begin_writing(all->sends, of->index);
    const dumpi_event *event;
    while ((event = reader_next_event(&from)) && event->kind != DUMPI_EVENT_END &&
           !timeline_is_past(&from, event->call)) {
        for (size_t i = 0; i < event->posted_count; i++) {
            file_send(all->line, of, event->posted[i], to);
            if (event->posted[i]->kind == DUMPI_OPERATION_SEND && partners_doubt(event->posted[i]))
                from.to_ns = INT64_MAX;
        }
    }
    all->is_cut_off[of->index] = !event || event->kind != DUMPI_EVENT_END;
    buckets_end_writing(to);
    reader_close(&from);
    destination_check_scratch(all->line->job->out, buckets_error(all->sends), &piece->error);
}

bool partners_collect(partners *all, const timeline *line) {
    size_t count = line->in->rank_count;
    *all = (partners){.line = line,
                      .sends = buckets_new(count, sizeof(partner), line->job->out->hidden),
                      .is_cut_off = memory_zeroed(count, sizeof *all->is_cut_off)};
    static const loop collecting = {.work = collect_rank};
    return loop_run((loop_plan){&collecting, line->in, count, .context = all});
}

void partners_free(partners *all) {
    buckets_free(all->sends);
    free(all->is_cut_off);
}

/* ---- The second reading ---- */

/* A send that has come early, a receive that waits for its send, or both together. */
typedef struct message_node {
    partner send; /* first, so that `user` points to it */
    struct message_node *next;
    uint32_t sender;
    bool has_send, is_in_use;
} message_node;

/* Only early sends, or only waiting receives. */
typedef struct route_queue {
    message_node *first, *last;
    uint32_t sender;
} route_queue;

typedef enum sender_state { SENDER_OPEN, SENDER_EXHAUSTED, SENDER_ABANDONED } sender_state;

struct partner_finder {
    const timeline *line;
    bucket_reader *sends;
    table routes;
    table closed_senders; /* their sender_state */
    size_t early_sends;
    uint64_t missed;
    message_node *unused, *spent; /* the last event's receives still point to the spent ones */
    ARRAY_OF(message_node *) blocks;
};

partner_finder *partners_begin_finding(const partners *all, const timeline_rank *of) {
    partner_finder *finder = memory_zeroed(1, sizeof *finder);
    *finder = (partner_finder){.line = all->line,
                               .sends = buckets_begin_reading(all->sends, of->index),
                               .routes = TABLE_OF(route_queue),
                               .closed_senders = TABLE_OF(sender_state)};
    return finder;
}

uint64_t partners_end_finding(partner_finder *finder) {
    uint64_t missed = finder->missed;
    for (size_t i = 0; i < finder->blocks.count; i++)
        free(finder->blocks.items[i]);
    free(finder->blocks.items);
    table_free(&finder->routes);
    table_free(&finder->closed_senders);
    buckets_end_reading(finder->sends);
    free(finder);
    return missed;
}

static void push(message_node **list, message_node *node) {
    node->is_in_use = false;
    node->next = *list;
    *list = node;
}

static message_node *new_node(partner_finder *finder, uint32_t sender) {
    if (!finder->unused) {
        message_node *block = *ARRAY_ADD(finder->blocks) = memory_zeroed(NODES_PER_BLOCK, sizeof *block);
        for (size_t i = 0; i < NODES_PER_BLOCK; i++)
            push(&finder->unused, &block[i]);
    }
    message_node *node = finder->unused;
    finder->unused = node->next;
    *node = (message_node){.sender = sender, .is_in_use = true};
    return node;
}

static sender_state state_of(const partner_finder *finder, uint32_t sender) {
    const sender_state *state = table_find(&finder->closed_senders, TABLE_KEY(sender));
    return state ? *state : SENDER_OPEN;
}

/* The node of the next send on a route, or of the next receive: the oldest that waits for one, or else a new
 * one that waits in turn. NULL for a receive whose send cannot come. */
static message_node *meet(partner_finder *finder, uint32_t sender, table_key route, bool is_send) {
    route_queue *queue = table_at(&finder->routes, route);
    message_node *node = queue->first;
    if (node && node->has_send != is_send) {
        queue->first = node->next;
        finder->early_sends -= !is_send;
    } else if (is_send || state_of(finder, sender) == SENDER_OPEN) {
        node = new_node(finder, sender);
        *(queue->first ? &queue->last->next : &queue->first) = node;
        queue->last = node;
        queue->sender = sender;
        finder->early_sends += is_send;
    } else {
        node = NULL;
    }
    if (!queue->first && finder->routes.count > MOST_IDLE_ROUTES)
        table_remove(&finder->routes, route);
    return node;
}

static table_key route_key(uint32_t sender, uint32_t scope, int32_t tag, uint16_t series) {
    return TABLE_KEY((int64_t)sender << 16 | series, scope, tag);
}

static void drop_early_sends(partner_finder *finder, uint32_t sender) {
    size_t position = 0;
    for (route_queue *queue; (queue = table_next(&finder->routes, &position));) {
        for (message_node *node; queue->sender == sender && (node = queue->first) && node->has_send;) {
            queue->first = node->next;
            finder->early_sends--;
            push(&finder->unused, node);
        }
    }
}

static void read_send(partner_finder *finder, uint32_t sender) {
    const partner *send = buckets_next(finder->sends, sender);
    if (send && finder->early_sends < MOST_EARLY_SENDS) {
        message_node *node =
            meet(finder, sender, route_key(sender, send->scope, send->tag, send->series), true);
        node->send = *send;
        node->has_send = true;
        return;
    }
    *(sender_state *)table_at(&finder->closed_senders, TABLE_KEY(sender)) =
        send && send->is_certain ? SENDER_ABANDONED : SENDER_EXHAUSTED;
    if (send)
        drop_early_sends(finder, sender);
}

static void post_receive(partner_finder *finder, dumpi_operation *op) {
    int64_t sender = peer_index(finder->line, op, DUMPI_OPERATION_RECEIVE);
    if (sender < 0)
        return;
    op->user = meet(finder, (uint32_t)sender,
                    route_key((uint32_t)sender, scope_number(op), op->tag, series_of(op)), false);
    finder->missed +=
        !op->user && !partners_doubt(op) && state_of(finder, (uint32_t)sender) == SENDER_ABANDONED;
}

/* Only now is its send looked for, since a receive may be posted long before that is. */
static void complete_receive(partner_finder *finder, const dumpi_operation *op) {
    message_node *node = op->user;
    while (!node->has_send && state_of(finder, node->sender) == SENDER_OPEN)
        read_send(finder, node->sender);
    if (partners_doubt(op))
        node->send.is_certain = false;
    else if (!node->has_send)
        finder->missed += state_of(finder, node->sender) == SENDER_ABANDONED;
    if (node->has_send)
        push(&finder->spent, node);
}

void partners_find(partner_finder *finder, const dumpi_event *event) {
    for (message_node *node; (node = finder->spent);) {
        finder->spent = node->next;
        push(&finder->unused, node);
    }
    for (size_t i = 0; i < event->posted_count; i++)
        post_receive(finder, event->posted[i]);
    for (size_t i = 0; i < event->completed_count; i++)
        if (event->completed[i]->user)
            complete_receive(finder, event->completed[i]);
}

void partners_list_rest(partner_finder *finder,
                        void (*take)(void *context, uint32_t sender_index, const partner *send),
                        void *context) {
    for (size_t i = 0; i < finder->blocks.count; i++)
        for (const message_node *node = finder->blocks.items[i];
             node < finder->blocks.items[i] + NODES_PER_BLOCK; node++)
            if (node->is_in_use && node->has_send)
                take(context, node->sender, &node->send);
    uint32_t sender;
    for (size_t i = 0; (sender = buckets_source(finder->sends, i)) != UINT32_MAX; i++)
        for (const partner *send;
             state_of(finder, sender) == SENDER_OPEN && (send = buckets_next(finder->sends, sender));)
            take(context, sender, send);
}
