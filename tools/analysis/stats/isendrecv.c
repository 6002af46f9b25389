#include "analysis/stats/isendrecv.h"

#include "lib/threads.h"
#include "pass/reader.h"
#include <stdlib.h>

bool is_isendrecv(const dumpi_signature *signature) {
    return signature && signature->role == DUMPI_ROLE_SENDRECV &&
           signature->flags & DUMPI_SIGNATURE_NONBLOCKING;
}

static int by_rank_and_call(const void *left_item, const void *right_item) {
    const isendrecv_size *left = left_item, *right = right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank) : COMPARE(left->call, right->call);
}

isendrecv_sizes isendrecv_match(run_input *in) {
    isendrecv_sizes found = {0};
    reader from;
    if (!reader_open_merged(&from, in, NULL, READ_QUIETLY, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED,
                            threads_count()))
        return found;
    for (const dumpi_event *event; (event = reader_next_event(&from));) {
        const dumpi_operation *receive = event->kind == DUMPI_EVENT_MESSAGE ? event->receive : NULL;
        if (receive && is_isendrecv(receive->posted.signature) &&
            !(receive->flags & (DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN)))
            *ARRAY_ADD(found) =
                (isendrecv_size){receive->rank, receive->posted.number, receive->received_bytes};
    }
    reader_close(&from);
    ARRAY_SORT(found, by_rank_and_call);
    return found;
}

int64_t isendrecv_received(const isendrecv_sizes *known, const dumpi_operation *receive) {
    isendrecv_size wanted = {receive->rank, receive->posted.number, 0};
    const isendrecv_size *found =
        known->count ? bsearch(&wanted, known->items, known->count, sizeof wanted, by_rank_and_call) : NULL;
    return found ? found->bytes : -1;
}
