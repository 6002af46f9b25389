#include "promises.h"

#include <stdio.h>
#include <stdlib.h>

enum { UNSEEN, POSTED, COMPLETED, REPORTED };
enum { MOST_SHARES_CHECKED = 4096 };

#define PROMISE(condition) ((condition) ? (void)0 : broken(#condition, __LINE__))

static _Noreturn void broken(const char *condition, int line) {
    fprintf(stderr, "promises.c:%d: not true: %s\n", line, condition);
    abort();
}

void promises_check_atlas(const dumpi_atlas *atlas) {
    const dumpi_kind kinds[] = {DUMPI_KIND_COMM, DUMPI_KIND_WIN, DUMPI_KIND_FILE};
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        size_t count = dumpi_atlas_scope_count(atlas, kinds[k]);
        PROMISE(!dumpi_atlas_scope(atlas, kinds[k], count));
        for (size_t id = 0; id < count; id++) {
            const dumpi_scope *scope = dumpi_atlas_scope(atlas, kinds[k], id);
            PROMISE(scope && scope->id == id && scope->kind == kinds[k] && scope->name && scope->sizes[0]);
            PROMISE(!scope->parent || scope->kind != DUMPI_KIND_COMM || scope->parent->id < id);
            for (unsigned side = 0; side < 2; side++)
                for (uint32_t rank = 0; rank < scope->sizes[side] && rank < MOST_SHARES_CHECKED; rank++)
                    PROMISE(dumpi_scope_member(scope, side, rank) >= 0 || !scope->is_whole);
        }
    }
}

static bool is_matched(const promises *kept, const dumpi_operation *op) {
    bool is_message = op->kind == DUMPI_OPERATION_SEND || op->kind == DUMPI_OPERATION_RECEIVE;
    return kept->flags & (DUMPI_STREAM_MATCH | DUMPI_STREAM_KEEP_PENDING) &&
           (op->kind == DUMPI_OPERATION_COLLECTIVE || (is_message && op->outcome != DUMPI_OUTCOME_CANCELLED));
}

static void check_completed(promises *kept, const dumpi_event *event, dumpi_operation *op) {
    bool is_unposted = op->kind == DUMPI_OPERATION_UNKNOWN ||
                       op->flags & (DUMPI_OPERATION_INHERITED | DUMPI_OPERATION_POLLED);
    PROMISE(op->user_number == (is_unposted ? UNSEEN : POSTED));
    PROMISE(op->rank == (int32_t)event->rank && op->id && op->sent_bytes >= 0 && op->received_bytes >= 0);
    PROMISE(event->kind == DUMPI_EVENT_END || op->outcome != DUMPI_OUTCOME_PENDING);
    PROMISE(op->kind == DUMPI_OPERATION_UNKNOWN || op->origin);
    for (dumpi_direction way = DUMPI_OUTWARD; way <= DUMPI_INWARD; way++)
        for (size_t i = 0; i < dumpi_operation_share_count(op, way) && i < MOST_SHARES_CHECKED; i++)
            PROMISE(dumpi_operation_share(op, way, i).bytes >= 0);
    kept->under_way -= !is_unposted;
    kept->unreported += is_matched(kept, op);
    op->user_number = COMPLETED;
}

static void check_reported(promises *kept, const dumpi_event *event, dumpi_operation *op) {
    PROMISE(op->user_number == COMPLETED && is_matched(kept, op));
    PROMISE(op->match == event->match && op->match_id);
    kept->unreported--;
    op->user_number = REPORTED;
}

static void check_message(promises *kept, const dumpi_event *event) {
    dumpi_operation *send = event->send, *receive = event->receive;
    PROMISE((send || receive) && (event->match == DUMPI_MATCH_FOUND) == (send && receive));
    if (send)
        check_reported(kept, event, send);
    if (receive)
        check_reported(kept, event, receive);
    if (!send || !receive)
        return;
    PROMISE(send->partner == receive && receive->partner == send && send->match_id == receive->match_id);
    PROMISE(send->peer == receive->rank && receive->peer == send->rank);
    PROMISE(send->scope && send->scope == receive->scope && send->tag == receive->tag);
}

void promises_check(promises *kept, const dumpi_event *event) {
    if (event->kind == DUMPI_EVENT_ENTRY)
        return;
    PROMISE(event->gap_ns >= 0 && event->cpu_gap_ns >= 0 &&
            !!event->call == (event->kind == DUMPI_EVENT_CALL));
    PROMISE((event->match == DUMPI_MATCH_UNKNOWN) <= !!event->doubts);
    for (size_t i = 0; i < event->posted_count; i++) {
        PROMISE(event->posted[i]->user_number == UNSEEN && event->posted[i]->posted.number == event->number);
        event->posted[i]->user_number = POSTED;
        kept->under_way++;
    }
    for (size_t i = 0; i < event->completed_count; i++)
        check_completed(kept, event, event->completed[i]);
    if (event->kind == DUMPI_EVENT_MESSAGE)
        check_message(kept, event);
    for (size_t i = 0; event->collective && i < event->collective->member_count; i++) {
        PROMISE(event->collective->members[i]->collective == event->collective);
        check_reported(kept, event, event->collective->members[i]);
    }
}

void promises_check_end(const promises *kept) {
    PROMISE(kept->under_way == 0);
    PROMISE(kept->unreported == 0);
}
