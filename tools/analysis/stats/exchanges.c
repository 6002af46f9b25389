#include "analysis/stats/exchanges.h"

#include <stdlib.h>

bool exchange_is_call(const dumpi_signature *signature) {
    return signature && signature->role == DUMPI_ROLE_SENDRECV &&
           signature->flags & DUMPI_SIGNATURE_NONBLOCKING;
}

static int by_rank_and_call(const void *left_item, const void *right_item) {
    const exchange *left = left_item, *right = right_item;
    return left->rank != right->rank ? COMPARE(left->rank, right->rank) : COMPARE(left->call, right->call);
}

exchanges exchanges_match(const feed *from) {
    exchanges found = {0};
    feed again = feed_again(from);
    if (!feed_start(&again, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED))
        return found;
    for (const dumpi_event *event; (event = feed_next(&again));) {
        const dumpi_operation *receive = event->kind == DUMPI_EVENT_MESSAGE ? event->receive : NULL;
        if (receive && exchange_is_call(receive->posted.signature) &&
            !(receive->flags & (DUMPI_OPERATION_AT_MOST | DUMPI_OPERATION_SIZE_UNKNOWN)))
            *ARRAY_ADD(found) = (exchange){receive->rank, receive->posted.number, receive->received_bytes};
    }
    dumpi_stream_close(again.stream);
    ARRAY_SORT(found, by_rank_and_call);
    return found;
}

int64_t exchanges_received(const exchanges *known, const dumpi_operation *receive) {
    exchange wanted = {receive->rank, receive->posted.number, 0};
    const exchange *found =
        known->count ? bsearch(&wanted, known->items, known->count, sizeof wanted, by_rank_and_call) : NULL;
    return found ? found->bytes : -1;
}
