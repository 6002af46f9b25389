#include "flat/pairing.h"

#include "frame/memory.h"
#include <dumpi/call.h>
#include <stdlib.h>

pairing pairing_for(uint32_t size) {
    pairing book = {.channels = TABLE_OF(posting *), .inboxes = memory_zeroed(size, sizeof(inbox))};
    for (inbox *box = book.inboxes; box < book.inboxes + size; box++) {
        TAILQ_INIT(&box->sends);
        TAILQ_INIT(&box->receives);
        TAILQ_INIT(&box->wildcards);
    }
    return book;
}

void pairing_free(pairing *book) {
    table_free(&book->channels);
    free(book->inboxes);
}

bool posting_is_wild(const posting *end) {
    return end->given.peer == DUMPI_RANK_ANY || end->given.tag == DUMPI_TAG_ANY;
}

static table_key channel_of(const posting *end) {
    int64_t rank = end->rank, peer = end->given.peer;
    return TABLE_KEY(posting_sends(end) ? rank << 32 | peer : peer << 32 | rank, end->given.context,
                     end->given.tag);
}

static posting_list *list_of(const pairing *book, const posting *end) {
    if (posting_sends(end))
        return &book->inboxes[end->given.peer].sends;
    inbox *box = &book->inboxes[end->rank];
    return posting_is_wild(end) ? &box->wildcards : &box->receives;
}

static bool accepts(const posting *wildcard, const posting *send) {
    const step *wanted = &wildcard->given;
    return wanted->context == send->given.context &&
           (wanted->peer == DUMPI_RANK_ANY || wanted->peer == (int32_t)send->rank) &&
           (wanted->tag == DUMPI_TAG_ANY || wanted->tag == send->given.tag);
}

static posting *first_send_for(const pairing *book, const posting *wildcard) {
    posting *send = TAILQ_FIRST(&book->inboxes[wildcard->rank].sends);
    while (send && !accepts(wildcard, send))
        send = TAILQ_NEXT(send, link);
    return send;
}

static posting *first_wildcard_for(const pairing *book, const posting *send) {
    posting *wildcard = TAILQ_FIRST(&book->inboxes[send->given.peer].wildcards);
    while (wildcard && !accepts(wildcard, send))
        wildcard = TAILQ_NEXT(wildcard, link);
    return wildcard;
}

posting *pairing_find(const pairing *book, const posting *end) {
    if (posting_is_wild(end))
        return first_send_for(book, end);
    posting **oldest = table_find(&book->channels, channel_of(end));
    posting *exact = oldest && posting_sends(*oldest) != posting_sends(end) ? *oldest : NULL;
    posting *wildcard = posting_sends(end) ? first_wildcard_for(book, end) : NULL;
    return wildcard && (!exact || wildcard->order < exact->order) ? wildcard : exact;
}

void pairing_enter(pairing *book, posting *end) {
    end->order = book->posted++;
    posting_list *list = list_of(book, end);
    TAILQ_INSERT_TAIL(list, end, link);
    if (posting_is_wild(end))
        return;
    posting **oldest = table_at(&book->channels, channel_of(end));
    if (!*oldest)
        *oldest = end->previous = end;
    end->next = *oldest;
    end->previous = (*oldest)->previous;
    end->previous->next = end->next->previous = end;
}

void pairing_withdraw(pairing *book, posting *end) {
    posting_list *list = list_of(book, end);
    TAILQ_REMOVE(list, end, link);
    if (posting_is_wild(end))
        return;
    if (end->next == end) {
        table_remove(&book->channels, channel_of(end));
        return;
    }
    end->previous->next = end->next;
    end->next->previous = end->previous;
    posting **oldest = table_at(&book->channels, channel_of(end));
    if (*oldest == end)
        *oldest = end->next;
}

posting *pairing_leftover(const pairing *book, uint32_t receiver) {
    const inbox *box = &book->inboxes[receiver];
    return TAILQ_FIRST(!TAILQ_EMPTY(&box->sends)      ? &box->sends
                       : !TAILQ_EMPTY(&box->receives) ? &box->receives
                                                      : &box->wildcards);
}
