#include "convert/otf2/export/halves.h"

#include "lib/progress.h"
#include "pass/loop.h"

#include <stdlib.h>

typedef struct half_search {
    partners sends;
    table *halves;
} half_search;

typedef struct half_list {
    ARRAY_OF(table_key) keys;
} half_list;

static table_key half_key(int64_t rank, uint64_t place, half_record record) {
    return TABLE_KEY(rank, (int64_t)place, record);
}

bool halves_include(const table *halves, const dumpi_operation *op, half_record record) {
    const dumpi_call_mark *call = record == HALF_RECEIVE_COMPLETED ? &op->completed : &op->posted;
    /* A completion in a call that is not in the trace is outside any selection. */
    if (!call->signature)
        return record == HALF_RECEIVE_COMPLETED && halves->count;
    return halves->count && table_find(halves, half_key(op->rank, partners_place(call, op->request), record));
}

static void add_key(half_list *found, int64_t rank, uint64_t place, half_record record) {
    *ARRAY_ADD(found->keys) = half_key(rank, place, record);
}

static void add_send(half_list *found, const timeline *line, const partner *send) {
    if (send && send->id && send->is_shown)
        add_key(found, line->in->ranks[partners_sender_index(line, send)], send->posting, HALF_SEND);
}

/* `user_number` is its request when it was posted. */
static void judge(half_list *found, const partners *sends, const dumpi_operation *receive) {
    const partner *send = partner_of(receive);
    bool is_sent_later = !send && receive->user && !receive->doubts &&
                         sends->is_cut_off[run_input_index_of(sends->line->in, receive->peer)],
         is_shown = timeline_shows(sends->line, &receive->completed);
    if (send ? send->is_shown == is_shown : !(is_sent_later && is_shown))
        return;
    add_send(found, sends->line, send);
    if (timeline_shows(sends->line, &receive->posted))
        add_key(found, receive->rank, partners_place(&receive->posted, receive->user_number),
                HALF_RECEIVE_POSTED);
    if (is_shown)
        add_key(found, receive->rank, partners_place(&receive->completed, receive->request),
                HALF_RECEIVE_COMPLETED);
}

static void search_rank(void *context, loop_piece *piece) {
    const partners *sends = &((const half_search *)context)->sends;
    const timeline_rank *of = &sends->line->ranks[piece->index];
    reader from;
    if (!reader_open_events(&from, piece, of->rank, READ_QUIETLY | READ_FROM_START, PARTNER_STREAM_FLAGS))
        return;
    partner_finder finder = partners_begin_finding(sends, of);
    const dumpi_event *event;
    while ((event = reader_next_event(&from)) && event->call) {
        for (size_t i = 0; i < event->posted_count; i++) {
            event->posted[i]->user_number = event->posted[i]->request;
            /* It may have taken a send that would otherwise seem to be received later. */
            if (event->posted[i]->kind == DUMPI_OPERATION_RECEIVE && event->posted[i]->doubts)
                from.to_ns = INT64_MAX;
        }
        partners_find(&finder, event);
        for (size_t i = 0; i < event->completed_count; i++)
            if (event->completed[i]->kind == DUMPI_OPERATION_RECEIVE)
                judge(piece->result, sends, event->completed[i]);
        if (timeline_is_past(&from, event->call))
            break;
    }
    /* What is left is received after the selected times. */
    size_t position = 0;
    for (const partner *send; (!event || event->call) && (send = partners_next_left(&finder, &position));)
        add_send(piece->result, sends->line, send);
    partners_end_finding(&finder);
    reader_close(&from);
    destination_check_scratch(sends->line->job->out, buckets_error(sends->sends), &piece->error);
}

static void add_half(table *halves, table_key key) {
    *(table_key *)table_at(halves, key) = key;
}

static void add_halves(void *context, loop_piece *piece) {
    const half_list *found = piece->result;
    for (size_t i = 0; i < found->keys.count; i++)
        add_half(((const half_search *)context)->halves, found->keys.items[i]);
}

void halves_serialise(serialiser *data, table *halves) {
    size_t count = halves->count, position = 0;
    SERIALISE(data, count);
    for (size_t i = 0; i < count; i++) {
        table_key key = data->is_read ? TABLE_KEY(0) : *(table_key *)table_next(halves, &position);
        SERIALISE(data, key);
        if (data->is_read)
            add_half(halves, key);
    }
}

static void free_halves(void *result) {
    free(((half_list *)result)->keys.items);
}

bool halves_find(table *halves, const timeline *line) {
    const double first_share = 0.3, second_share = 0.7;
    half_search search = {.halves = halves};
    progress_phase(0, first_share);
    bool is_found = partners_collect(&search.sends, line);
    progress_phase(first_share, second_share);
    static const loop searching = {sizeof(half_list), search_rank, add_halves, .release = free_halves};
    is_found =
        is_found && loop_run((loop_plan){&searching, line->in, line->in->rank_count, .context = &search});
    progress_phase(second_share, 1);
    partners_free(&search.sends);
    return is_found;
}
