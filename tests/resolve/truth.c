#include "truth.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_RANKS = 16 };

static unsigned number_of(const dumpi_operation *op) {
    return (unsigned)(uintptr_t)op->user;
}

static void print_collective(const dumpi_operation *op) {
    printf("rank %d collective %u %s %" PRId64 "/%" PRId64 " on", op->rank, number_of(op),
           op->origin->name + 4, op->sent_bytes, op->received_bytes);
    for (unsigned remote = 0; remote < 2; remote++)
        for (uint32_t i = 0; i < op->scope->sizes[op->side ^ remote]; i++)
            printf("%s %d", remote && !i ? " |" : "", dumpi_scope_member(op->scope, op->side ^ remote, i));
    putchar('\n');
}

static void print_completed(const dumpi_operation *op) {
    if (op->kind == DUMPI_OPERATION_TRANSFER)
        printf("rank %d transfer %u with %d %" PRId64 "/%" PRId64 " by %s\n", op->rank, number_of(op),
               op->peer, op->sent_bytes, op->received_bytes, op->completed.signature->name + 4);
    if (op->kind == DUMPI_OPERATION_EPOCH && op->origin->pattern == DUMPI_PATTERN_EXPOSE_END)
        for (size_t i = 0; i < dumpi_operation_share_count(op, DUMPI_INWARD); i++)
            printf("rank %d exposed to %d\n", op->rank, dumpi_operation_share(op, DUMPI_INWARD, i).peer);
}

void truth_print(const dumpi_event *event) {
    static uintptr_t counts[MOST_RANKS][DUMPI_OPERATION_UNKNOWN];
    for (size_t i = 0; event->kind == DUMPI_EVENT_CALL && i < event->posted_count; i++)
        if (event->posted[i]->outcome != DUMPI_OUTCOME_CANCELLED)
            event->posted[i]->user = (void *)++counts[event->rank % MOST_RANKS][event->posted[i]->kind];
    for (size_t i = 0; event->kind == DUMPI_EVENT_CALL && i < event->completed_count; i++)
        print_completed(event->completed[i]);
    if (event->match != DUMPI_MATCH_FOUND)
        return;
    const dumpi_operation *send = event->send, *receive = event->receive;
    if (send)
        printf("rank %d send %u > rank %d receive %u: %" PRId64 " bytes%s\n", send->rank, number_of(send),
               receive->rank, number_of(receive), send->sent_bytes,
               send->sent_bytes == receive->received_bytes ? "" : ", but not as received");
    for (size_t i = 0;
         event->collective && !event->collective->mismatches && i < event->collective->member_count; i++)
        print_collective(event->collective->members[i]);
}
