#include "simulate/flatten/matching.h"

#include "base/compiler.h"
#include "lib/memory.h"
#include <stdlib.h>

matching matching_for(uint32_t size) {
    matching matcher = {memory_zeroed(size, sizeof(inbox)), size, 0};
    for (inbox *box = matcher.inboxes; box < matcher.inboxes + size; box++) {
        TAILQ_INIT(&box->sends);
        TAILQ_INIT(&box->receives);
        TAILQ_INIT(&box->wildcards);
        box->bucket_count = COUNT_OF(box->first_buckets);
        box->buckets = box->first_buckets;
    }
    return matcher;
}

void matching_free(matching *matcher) {
    for (inbox *box = matcher->inboxes; box < matcher->inboxes + matcher->size; box++)
        if (box->buckets != box->first_buckets)
            free(box->buckets);
    free(matcher->inboxes);
}

static uint32_t sender_of(const posting *end) {
    return posting_sends(end) ? end->rank : (uint32_t)end->given.peer;
}

static inbox *inbox_of(const matching *matcher, const posting *end) {
    return &matcher->inboxes[posting_sends(end) ? (uint32_t)end->given.peer : end->rank];
}

static posting_list *list_of(inbox *box, const posting *end) {
    return posting_sends(end) ? &box->sends : posting_is_wildcard(end) ? &box->wildcards : &box->receives;
}

/* Where the oldest open end of this one's channel is, or belongs. */
static inline posting **channel_of(const inbox *box, const posting *end) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    uint32_t sender = sender_of(end);
    uint64_t hash = (((uint64_t)end->given.context << 32 | sender) * odd + (uint32_t)end->given.tag) * odd;
    posting **link = &box->buckets[(hash >> 32) * box->bucket_count >> 32];
    while (*link && (sender_of(*link) != sender || (*link)->given.tag != end->given.tag ||
                     (*link)->given.context != end->given.context))
        link = &(*link)->next_channel;
    return link;
}

static void add_buckets(inbox *box) {
    inbox old = *box;
    box->bucket_count *= 4;
    box->buckets = memory_zeroed(box->bucket_count, sizeof(posting *));
    for (uint32_t i = 0; i < old.bucket_count; i++) {
        for (posting *oldest = old.buckets[i], *next; oldest; oldest = next) {
            next = oldest->next_channel;
            oldest->next_channel = NULL;
            *channel_of(box, oldest) = oldest;
        }
    }
    if (old.buckets != box->first_buckets)
        free(old.buckets);
}

static bool accepts(const posting *wildcard, const posting *send) {
    const untimed_step *wanted = &wildcard->given;
    return wanted->context == send->given.context &&
           (wanted->peer == DUMPI_RANK_ANY || wanted->peer == (int32_t)send->rank) &&
           (wanted->tag == DUMPI_TAG_ANY || wanted->tag == send->given.tag);
}

static posting *first_send_for(const matching *matcher, const posting *wildcard) {
    posting *send = TAILQ_FIRST(&matcher->inboxes[wildcard->rank].sends);
    while (send && !accepts(wildcard, send))
        send = TAILQ_NEXT(send, link);
    return send;
}

static posting *first_wildcard_for(const matching *matcher, const posting *send) {
    posting *wildcard = TAILQ_FIRST(&matcher->inboxes[send->given.peer].wildcards);
    while (wildcard && !accepts(wildcard, send))
        wildcard = TAILQ_NEXT(wildcard, link);
    return wildcard;
}

posting *matching_find(const matching *matcher, const posting *end) {
    if (posting_is_wildcard(end))
        return first_send_for(matcher, end);
    posting *oldest = *channel_of(inbox_of(matcher, end), end);
    posting *exact = oldest && posting_sends(oldest) != posting_sends(end) ? oldest : NULL;
    posting *wildcard = posting_sends(end) ? first_wildcard_for(matcher, end) : NULL;
    return wildcard && (!exact || wildcard->order < exact->order) ? wildcard : exact;
}

void matching_add(matching *matcher, posting *end) {
    end->order = matcher->posted++;
    inbox *box = inbox_of(matcher, end);
    posting_list *list = list_of(box, end);
    TAILQ_INSERT_TAIL(list, end, link);
    if (posting_is_wildcard(end))
        return;
    if (box->channel_count == box->bucket_count)
        add_buckets(box);
    posting **oldest = channel_of(box, end);
    if (!*oldest) {
        *oldest = end->previous = end;
        end->next_channel = NULL;
        box->channel_count++;
    }
    end->next = *oldest;
    end->previous = (*oldest)->previous;
    end->previous->next = end->next->previous = end;
}

void matching_remove(matching *matcher, posting *end) {
    inbox *box = inbox_of(matcher, end);
    posting_list *list = list_of(box, end);
    TAILQ_REMOVE(list, end, link);
    if (posting_is_wildcard(end))
        return;
    posting **oldest = channel_of(box, end);
    if (end->next == end) {
        *oldest = end->next_channel;
        box->channel_count--;
        return;
    }
    end->previous->next = end->next;
    end->next->previous = end->previous;
    if (*oldest == end) {
        end->next->next_channel = end->next_channel;
        *oldest = end->next;
    }
}

posting *matching_leftover(const matching *matcher, uint32_t receiver) {
    const inbox *box = &matcher->inboxes[receiver];
    return TAILQ_FIRST(!TAILQ_EMPTY(&box->sends)      ? &box->sends
                       : !TAILQ_EMPTY(&box->receives) ? &box->receives
                                                      : &box->wildcards);
}
