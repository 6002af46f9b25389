#include "convert/partners.h"

#include "lib/threads.h"

#include <stdatomic.h>
#include <stdlib.h>

/* The index of the peer, if `op` is of this kind and is on a route between selected ranks; else -1. */
static int64_t peer_index(const timeline *line, const dumpi_operation *op, dumpi_operation_kind kind) {
    return op->kind == kind && dumpi_operation_route(op) ? run_input_index_of(line->in, op->peer) : -1;
}

static uint64_t id_of(const timeline *line, const dumpi_operation *op) {
    if (peer_index(line, op, DUMPI_OPERATION_SEND) < 0 || op->doubts)
        return 0;
    return (op->id - 1) * line->in->rank_count + (uint64_t)run_input_index_of(line->in, op->rank) + 1;
}

static partner describe(const timeline *line, const dumpi_operation *send, uint64_t key) {
    return (partner){.key = key,
                     .id = id_of(line, send),
                     .start_ns = timeline_start_of(line, &send->posted),
                     .bytes = send->sent_bytes,
                     .posting = partners_place(&send->posted, send->request),
                     .thread = send->posted.thread,
                     .is_shown = timeline_shows(line, &send->posted),
                     .has_size = !(send->flags & DUMPI_OPERATION_SIZE_UNKNOWN)};
}

/* ---- The first reading, by routes ---- */

typedef struct route_search {
    partners *all;
    atomic_bool has_doubts, is_partial;
    atomic_uint_least64_t balance; /* the sum of the sends' routes less that of the receives' */
} route_search;

static void file_rank(void *context, loop_piece *piece) {
    route_search *search = context;
    const timeline *line = search->all->line;
    reader from;
    if (search->has_doubts || !reader_open_events(&from, piece, line->ranks[piece->index].rank,
                                                  READ_QUIETLY | READ_FROM_START, DUMPI_STREAM_OWN_DOUBTS))
        return;
    bucket_writer *to = buckets_begin_writing(search->all->sends, (uint32_t)piece->index);
    uint64_t balance = 0;
    uint32_t doubts = 0;
    const dumpi_event *event;
    while (!doubts && (event = reader_next_event(&from)) && event->call &&
           !timeline_is_past(&from, event->call)) {
        for (size_t i = 0; i < event->posted_count; i++) {
            const dumpi_operation *op = event->posted[i];
            int64_t receiver = peer_index(line, op, DUMPI_OPERATION_SEND);
            doubts |= op->kind == DUMPI_OPERATION_SEND ? op->doubts : 0;
            if (receiver < 0)
                continue;
            partner send = describe(line, op, dumpi_operation_route(op));
            buckets_put(to, (uint32_t)receiver, &send);
            balance += send.key;
        }
        for (size_t i = 0; i < event->completed_count; i++) {
            const dumpi_operation *op = event->completed[i];
            doubts |= op->kind == DUMPI_OPERATION_RECEIVE ? op->doubts : 0;
            balance -= peer_index(line, op, DUMPI_OPERATION_RECEIVE) < 0 ? 0 : dumpi_operation_route(op);
        }
    }
    bool is_cut_off = search->all->is_cut_off[piece->index] = !event || event->call;
    search->is_partial |= is_cut_off || event->doubts & DUMPI_DOUBT_ENDED;
    search->has_doubts |= doubts != 0;
    search->balance += balance;
    buckets_end_writing(to);
    reader_close(&from);
}

/* Returns whether those sends will do. In a whole run they must also balance the receives, since the search
 * for a send that is not there would bring all later ones into memory. */
static bool file_by_routes(partners *all) {
    static const loop filing = {.work = file_rank};
    run_input *in = all->line->in;
    route_search search = {.all = all};
    for (size_t i = 0; i < in->rank_count; i++)
        if (dumpi_atlas_doubts(in->atlas, (int32_t)in->ranks[i]) & ~(uint32_t)DUMPI_DOUBTS_KEEPING_ORDER)
            return false;
    return loop_run((loop_plan){&filing, in, in->rank_count, .context = &search}) && !search.has_doubts &&
           (search.is_partial || !search.balance);
}

/* ---- The first reading, by the matcher ---- */

/* Each receive on a route gets a record when it is completed, so its rank never reads ahead. If its match is
 * still open then, the answer follows from a second source, under the complement of its id. */
enum { ON_TIME, LATE };

static void file_match(const timeline *line, bucket_writer *to, const dumpi_operation *receive,
                       uint64_t key) {
    if (peer_index(line, receive, DUMPI_OPERATION_RECEIVE) < 0)
        return;
    partner send =
        receive->partner ? describe(line, receive->partner, key) : (partner){key, .is_late = !receive->match};
    buckets_put(to, (uint32_t)run_input_index_of(line->in, receive->rank), &send);
}

static bool file_by_matching(partners *all) {
    reader from;
    if (!reader_open_merged(&from, all->line->in, NULL, READ_QUIETLY,
                            DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED, threads_count()))
        return false;
    bucket_writer *on_time = buckets_begin_writing(all->sends, ON_TIME),
                  *late = buckets_begin_writing(all->sends, LATE);
    for (const dumpi_event *event; (event = reader_next_event(&from));) {
        for (size_t i = 0; i < event->completed_count; i++) {
            file_match(all->line, on_time, event->completed[i], event->completed[i]->id);
            event->completed[i]->user_number = event->completed[i]->match ? ON_TIME : LATE;
        }
        if (event->receive && event->receive->user_number == LATE)
            file_match(all->line, late, event->receive, ~event->receive->id);
    }
    buckets_end_writing(on_time);
    buckets_end_writing(late);
    reader_close(&from);
    return true;
}

static void begin(partners *all, const timeline *line, bool is_matched) {
    size_t count = line->in->rank_count;
    *all = (partners){line, buckets_new(count, sizeof(partner), line->job->out->hidden),
                      memory_zeroed(count, sizeof *all->is_cut_off), is_matched};
}

bool partners_collect(partners *all, const timeline *line) {
    begin(all, line, false);
    if (!file_by_routes(all)) {
        partners_free(all);
        begin(all, line, true);
    }
    return (!all->is_matched || file_by_matching(all)) &&
           destination_check_scratch(line->job->out, buckets_error(all->sends), &line->job->out->error);
}

void partners_free(partners *all) {
    buckets_free(all->sends);
    free(all->is_cut_off);
}

/* ---- The second reading ---- */

/* A send that has been read early, a receive that waits for its send, or both together. */
typedef struct message {
    partner send; /* first, so that `user` points to it; its key is 0 until it has been read */
    struct message *next;
} message;

/* Only sends, or only receives. */
typedef struct message_queue {
    message *first, *last;
} message_queue;

partner_finder partners_begin_finding(const partners *all, const timeline_rank *of) {
    return (partner_finder){all, buckets_begin_reading(all->sends, of->index),
                            .queues = TABLE_OF(message_queue)};
}

void partners_end_finding(partner_finder *finder) {
    for (size_t i = 0; i < finder->pool.count; i++)
        free(finder->pool.items[i]);
    free(finder->pool.items);
    table_free(&finder->queues);
    buckets_end_reading(finder->sends);
}

/* The message of the next send with this key, or of the next receive: the oldest that waits for one, or else
 * a new one that waits in turn. */
static message *meet(partner_finder *finder, uint64_t key, bool is_send) {
    message_queue *queue = table_at(&finder->queues, TABLE_KEY((int64_t)key));
    message *met = queue->first;
    if (met && !met->send.key == is_send) {
        queue->first = met->next;
        if (!queue->first)
            table_remove(&finder->queues, TABLE_KEY((int64_t)key));
        return met;
    }
    met = finder->unused ? finder->unused : (*ARRAY_ADD(finder->pool) = memory_zeroed(1, sizeof *met));
    finder->unused = met->next;
    met->next = NULL;
    return queue->last = *(queue->first ? &queue->last->next : &queue->first) = met;
}

/* Only at a receive's completion is its send read, since it may be posted long before that is. */
static void read_send(partner_finder *finder, message *own, uint32_t source) {
    for (const partner *send; !own->send.key && (send = buckets_next(finder->sends, source));)
        meet(finder, send->key, true)->send = *send;
    if (own->send.key) {
        own->next = finder->spent;
        finder->spent = own;
    }
}

void partners_find(partner_finder *finder, const dumpi_event *event) {
    const partners *all = finder->all;
    for (message *spent; (spent = finder->spent); finder->unused = spent) {
        finder->spent = spent->next;
        *spent = (message){.next = finder->unused};
    }
    for (size_t i = 0; i < event->posted_count; i++) {
        dumpi_operation *op = event->posted[i];
        if (op->kind == DUMPI_OPERATION_SEND)
            op->user_number = (int64_t)id_of(all->line, op);
        else if (peer_index(all->line, op, DUMPI_OPERATION_RECEIVE) >= 0)
            op->user = meet(finder, all->is_matched ? op->id : dumpi_operation_route(op), false);
    }
    for (size_t i = 0; i < event->completed_count; i++) {
        dumpi_operation *op = event->completed[i];
        if (!op->user)
            continue;
        read_send(finder, op->user,
                  all->is_matched ? ON_TIME : (uint32_t)run_input_index_of(all->line->in, op->peer));
        if (((const partner *)op->user)->is_late)
            read_send(finder, op->user = meet(finder, ~op->id, false), LATE);
    }
}

const partner *partners_next_left(partner_finder *finder, size_t *position) {
    partners_find(finder, &(dumpi_event){0});
    while (*position < finder->pool.count)
        if (finder->pool.items[(*position)++]->send.key)
            return &finder->pool.items[*position - 1]->send;
    return buckets_next_of_any(finder->sends);
}
