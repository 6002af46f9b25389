#include "resolve/rank/request_scan.h"

#include "trace/start_up.h"
#include "trace/trace.h"
#include <string.h>

/* A request lives long if both so many calls and so many watched requests follow before its end. */
enum { LONG_IN_CALLS = 2048, LONG_IN_REQUESTS = 256 };
enum { PAGE_CALLS = 8192 };

#define UNWATCHED UINT64_MAX

typedef struct open_request {
    id_link link;
    uint64_t call, number;
    bool is_wanted, cancel_asked;
} open_request;

static bool is_long(const scan_pass *pass, uint64_t call, uint64_t number) {
    return pass->calls_read - call >= LONG_IN_CALLS && pass->watched - number >= LONG_IN_REQUESTS;
}

static uint64_t first_number_ahead(const request_scan *scan) {
    return scan->near.watched - scan->ahead.count;
}

/* Where the pass keeps the end of a watched request, or NULL if nobody needs it. */
static foresight *place_for(request_scan *scan, const scan_pass *pass, const open_request *ended) {
    if (ended->call < scan->from_call)
        return NULL;
    if (pass == &scan->far)
        return is_long(pass, ended->call, ended->number)
                   ? pool_table_item(&scan->memory, &scan->lasting, TABLE_KEY((int64_t)ended->number),
                                     sizeof(foresight))
                   : NULL;
    return ended->number < first_number_ahead(scan)
               ? NULL
               : &scan->ahead.items[ended->number - first_number_ahead(scan)];
}

static void note_end(request_scan *scan, const scan_pass *pass, const open_request *ended,
                     const dumpi_call_status *status, bool never_ends) {
    foresight *seen = place_for(scan, pass, ended);
    if (!seen)
        return;
    *seen = (foresight){.call = ended->call,
                        .id = (uint32_t)ended->link.id,
                        .is_known = true,
                        .never_ends = never_ends,
                        .cancel_asked = ended->cancel_asked};
    if (!status || !(ended->is_wanted || ended->cancel_asked || status->cancelled))
        return;
    seen->has_status = true;
    seen->is_cancelled = status->cancelled;
    seen->bytes = status->bytes;
    seen->source = status->source;
    seen->tag = status->tag;
}

static inline void close_request(request_scan *scan, scan_pass *pass, id_link *link,
                                 const dumpi_call_status *status, bool never_ends) {
    if (((open_request *)link)->number != UNWATCHED)
        note_end(scan, pass, (open_request *)link, status, never_ends);
    link->next = pass->unused;
    pass->unused = link;
}

static inline void end_request(request_scan *scan, scan_pass *pass, int64_t id,
                               const dumpi_call_status *status) {
    id_link *link = id_queues_take(&pass->pending, id);
    if (link)
        close_request(scan, pass, link, status, false);
}

static inline void begin_request(request_scan *scan, scan_pass *pass, int64_t id, bool is_wanted,
                                 bool is_watched) {
    if (UNLIKELY(scan->rules.loses_completions))
        end_request(scan, pass, id, NULL);
    open_request *fresh = (open_request *)pass->unused;
    if (LIKELY(fresh))
        pass->unused = fresh->link.next;
    else
        fresh = POOL_NEW(&scan->memory, open_request);
    fresh->call = pass->calls_read;
    fresh->is_wanted = is_wanted;
    fresh->cancel_asked = false;
    fresh->number = is_watched ? pass->watched++ : UNWATCHED;
    id_queues_add(&scan->memory, &pass->pending, id, &fresh->link);
    if (is_watched && pass == &scan->near && pass->calls_read >= scan->from_call)
        *POOL_ARRAY_ADD(&scan->memory, scan->ahead) = (foresight){.call = pass->calls_read};
}

static inline void begin_message(request_scan *scan, scan_pass *pass, const dumpi_call *call,
                                 const call_meaning *meaning) {
    bool is_wanted = call_has(call, meaning->source) &&
                     (scan->rules.wants_sizes || call->args[meaning->source].number == DUMPI_RANK_ANY ||
                      call_number(call, meaning->receive_tag, 0) == DUMPI_TAG_ANY);
    pass->has_unique_ids &= !call->thread;
    if (is_wanted || !pass->has_unique_ids)
        begin_request(scan, pass, call->args[meaning->request].number, is_wanted,
                      is_wanted || scan->rules.may_cancel);
}

NOT_INLINED static void begin_others(request_scan *scan, scan_pass *pass, const dumpi_call *call,
                                     const call_meaning *meaning) {
    /* sst-dumpi's ids for these may be those of other requests. */
    if (meaning->action == ACTION_IO && scan->rules.is_classic)
        return;
    /* What a persistent request stands for is not followed here. */
    bool is_wanted = meaning->action == ACTION_START;
    number_list ids = call_list(call, meaning->request);
    for (size_t i = 0; i < ids.count && (is_wanted || !pass->has_unique_ids); i++)
        begin_request(scan, pass, ids.items[i], is_wanted, is_wanted);
}

/* Only sst-dumpi, threads that race and lost completions put one id on two requests. */
COLD static void note_thread_level(const request_scan *scan, scan_pass *pass, const dumpi_call *init) {
    const scan_rules *rules = &scan->rules;
    pass->has_unique_ids = start_up_thread_level(pass->twin, init) < THREAD_MULTIPLE && !rules->is_classic &&
                           !rules->loses_completions && !rules->may_cancel;
}

static inline void observe(request_scan *scan, scan_pass *pass, const dumpi_call *call) {
    const call_meaning *meaning = &scan->rules.meanings[call->signature->label];
    if (!call_has(call, meaning->request)) {
        if (UNLIKELY(call->signature->role == DUMPI_ROLE_INIT))
            note_thread_level(scan, pass, call);
        return;
    }
    if (meaning->action == ACTION_COMPLETE || meaning->action == ACTION_FREE_REQUEST) {
        endings all = endings_of(call, meaning);
        for (request_end one; pass->pending.count && endings_next(&all, &one);)
            end_request(scan, pass, one.id, one.status);
    } else if (UNLIKELY(call->error_class || call->signature->flags & DUMPI_SIGNATURE_PERSISTENT)) {
        return;
    } else if (meaning->action == ACTION_MESSAGE) {
        begin_message(scan, pass, call, meaning);
    } else if (meaning->action == ACTION_CANCEL) {
        id_link *first = id_queues_first(&pass->pending, call->args[meaning->request].number);
        if (first)
            ((open_request *)first)->cancel_asked = true;
    } else if (meaning->action == ACTION_START || meaning->makes_request) {
        begin_others(scan, pass, call, meaning);
    }
}

/* After damage, the ends of the pending requests may be among the calls that were lost. */
COLD static void meet_failure(request_scan *scan, scan_pass *pass, dumpi_result result) {
    if (result == DUMPI_ENOMEM)
        pool_fail(&scan->memory);
    if (result == DUMPI_ECUT)
        return;
    for (id_link *link = id_queues_take_all(&pass->pending), *next; link; link = next) {
        next = link->next;
        ((open_request *)link)->cancel_asked &= result == DUMPI_END;
        close_request(scan, pass, link, NULL, result == DUMPI_END);
    }
    if (result == DUMPI_END) {
        trace_close_twin(pass->twin);
        pass->twin = NULL;
    }
}

static void read_until(request_scan *scan, scan_pass *pass, uint64_t until) {
    while (pass->twin && pass->calls_read < until) {
        const dumpi_call *call;
        dumpi_result result = dumpi_trace_next(pass->twin, &call, NULL);
        if (UNLIKELY(result != DUMPI_OK)) {
            meet_failure(scan, pass, result);
            continue;
        }
        observe(scan, pass, call);
        pass->calls_read++;
    }
}

static void read_on(request_scan *scan, scan_pass *pass) {
    enum { STRIDE = 64 };
    read_until(scan, pass, pass->calls_read + STRIDE);
}

static void ask_far_pass(request_scan *scan, uint64_t number, foresight *out) {
    if (!scan->has_far_begun) {
        scan->has_far_begun = true;
        scan->far.calls_read = scan->first_call;
        if (!(scan->far.twin = trace_open_twin(scan->near.twin)))
            pool_fail(&scan->memory);
    }
    const foresight *found;
    while (!(found = table_get(&scan->lasting, TABLE_KEY((int64_t)number))) && scan->far.twin)
        read_on(scan, &scan->far);
    if (found)
        *out = *found;
    out->is_known = true;
}

static void find_end(request_scan *scan, size_t index) {
    uint64_t number = first_number_ahead(scan) + index;
    while (!scan->ahead.items[index].is_known) {
        if (is_long(&scan->near, scan->ahead.items[index].call, number))
            ask_far_pass(scan, number, &scan->ahead.items[index]);
        else
            read_on(scan, &scan->near);
    }
}

/* Returns where the page ends. */
static uint64_t read_page_calls(request_scan *scan, uint64_t from, size_t most_requests) {
    scan_pass *near = &scan->near;
    if (near->calls_read < scan->first_call)
        near->calls_read = scan->first_call;
    /* The list has no gaps in its numbers, so it goes as a whole before calls are passed over. */
    if (near->calls_read < from)
        scan->ahead.count = 0;
    scan->from_call = from;
    read_until(scan, near, from + 1);
    while (near->twin && near->calls_read < from + PAGE_CALLS && scan->ahead.count < most_requests)
        read_on(scan, near);
    if (scan->ahead.count > most_requests && scan->ahead.items[most_requests].call > from)
        return scan->ahead.items[most_requests].call;
    return near->twin ? near->calls_read : UINT64_MAX;
}

NOT_INLINED static void read_page(request_scan *scan, size_t most_requests, foresight_page *page) {
    foresight_list *ahead = &scan->ahead, *out = &page->found;
    uint64_t from = page->from_call, until = page->until_call = read_page_calls(scan, from, most_requests);
    size_t taken = out->count = 0;
    for (; taken < ahead->count && ahead->items[taken].call < until; taken++) {
        if (ahead->items[taken].call >= from) {
            find_end(scan, taken);
            const foresight *seen = &ahead->items[taken];
            if (seen->has_status || seen->never_ends || seen->cancel_asked)
                *POOL_ARRAY_ADD(&scan->memory, *out) = *seen;
        }
        if (scan->lasting.count)
            pool_give(table_take(&scan->lasting, TABLE_KEY((int64_t)(first_number_ahead(scan) + taken))));
    }
    ahead->count -= taken;
    if (ahead->count)
        memmove(ahead->items, ahead->items + taken, ahead->count * sizeof *ahead->items);
}

bool request_scan_read(request_scan *scan, size_t most_requests, foresight_page *page) {
    if (POOL_HAS_FAILED(&scan->memory))
        return false;
    read_page(scan, most_requests, page);
    if (scan->near.twin)
        trace_end_turn(scan->near.twin);
    if (scan->far.twin)
        trace_end_turn(scan->far.twin);
    if (!scan->near.twin && !scan->ahead.count)
        POOL_ARRAY_FREE(scan->ahead);
    return true;
}

void request_scan_close(request_scan *scan) {
    trace_close_twin(scan->near.twin);
    trace_close_twin(scan->far.twin);
    scan->near.twin = scan->far.twin = NULL;
    pool_close(&scan->memory);
}
