#include "resolve/rank/lookahead.h"

#include "trace/trace.h"

enum { NEAR_CALLS = 2048 };

typedef struct sighting {
    struct sighting *next, *last;
    uint64_t call;
    bool is_wanted;
    foresight seen;
} sighting;

/* What a scout is out for. */
typedef struct errand {
    scouts *party;
    scout *runner;
    uint64_t call;          /* nobody will ask about earlier ones */
    uint64_t shortest_life; /* of what it remembers */
} errand;

static void discard(scout *runner, sighting *old) {
    old->next = runner->unused;
    runner->unused = old;
}

static void end_request(const errand *on, int64_t id, const dumpi_call_status *status) {
    scout *runner = on->runner;
    lookup_slot *slot = lookup_find(&runner->pending, KEY(id, 0));
    if (!slot)
        return;
    sighting *first = slot->item;
    if (first->next) {
        first->next->last = first->last;
        slot->item = first->next;
    } else {
        lookup_remove(&runner->pending, slot);
    }
    bool matters = first->is_wanted || first->seen.cancel_asked ||
                   (on->party->may_cancel && status && status->cancelled);
    if (!matters || first->call < on->call || runner->calls_read - first->call < on->shortest_life ||
        lookup_find(&runner->ended, KEY(first->call, id))) {
        discard(runner, first);
        return;
    }
    first->seen.has_status = status;
    first->seen.status = status ? *status : (dumpi_call_status){0};
    lookup_place(on->party->memory, &runner->ended, KEY(first->call, id))->item = first;
}

static void begin_request(const errand *on, int64_t id, bool is_wanted) {
    scout *runner = on->runner;
    if (on->party->loses_completions)
        end_request(on, id, NULL);
    sighting *fresh = runner->unused;
    if (fresh)
        runner->unused = fresh->next;
    else
        fresh = POOL_NEW(on->party->memory, sighting);
    *fresh = (sighting){.last = fresh, .call = runner->calls_read, .is_wanted = is_wanted};
    lookup_slot *slot = lookup_place(on->party->memory, &runner->pending, KEY(id, 0));
    sighting *first = slot->item;
    if (first)
        first->last = first->last->next = fresh;
    else
        slot->item = fresh;
}

static bool is_wanted(const scouts *party, const dumpi_call *call, const call_meaning *meaning) {
    if (meaning->action == ACTION_START)
        return true;
    return call_has(call, meaning->source) &&
           (party->wants_sizes || call->args[meaning->source].number == DUMPI_RANK_ANY ||
            call_number(call, meaning->receive_tag, 0) == DUMPI_TAG_ANY);
}

static bool begins_requests(const scouts *party, const dumpi_call *call, const call_meaning *meaning) {
    if (call->error_class)
        return false;
    if (meaning->action == ACTION_IO && party->trace->info.flags & DUMPI_TRACE_CLASSIC_VALUES)
        return false; /* their ids may be those of other requests */
    return meaning->action == ACTION_START ||
           (meaning->makes_request && !(call->signature->flags & DUMPI_SIGNATURE_PERSISTENT));
}

static void observe(const errand *on, const dumpi_call *call) {
    const call_meaning *meaning = &on->party->meanings[call->signature->label];
    if (meaning->request == NO_PARAM)
        return;
    if (meaning->action == ACTION_COMPLETE || meaning->action == ACTION_FREE_REQUEST) {
        endings all = endings_of(call, meaning);
        for (ending one; endings_next(&all, &one);)
            end_request(on, one.id, one.status);
    } else if (meaning->action == ACTION_CANCEL) {
        sighting *first = lookup_item(&on->runner->pending, KEY(call_number(call, meaning->request, 0), 0));
        if (first && !call->error_class)
            first->seen.cancel_asked = true;
    } else if (begins_requests(on->party, call, meaning)) {
        number_list ids = call_list(call, meaning->request);
        for (size_t i = 0; i < ids.count; i++)
            begin_request(on, ids.items[i], is_wanted(on->party, call, meaning));
    }
}

/* Their ends may be among the calls that were lost. */
static void drop_pending(scout *runner) {
    size_t position = 0;
    for (lookup_slot *slot; (slot = lookup_next(&runner->pending, &position));)
        for (sighting *old = slot->item, *next; old; old = next) {
            next = old->next;
            discard(runner, old);
        }
    lookup_free(&runner->pending);
}

/* Returns whether a request may have ended. */
static bool step(const errand *on) {
    scout *runner = on->runner;
    const dumpi_call *call;
    dumpi_result result = dumpi_trace_next(runner->twin, &call, NULL);
    if (LIKELY(result == DUMPI_OK)) {
        observe(on, call);
        runner->calls_read++;
        const call_meaning *meaning = &on->party->meanings[call->signature->label];
        return meaning->request != NO_PARAM && !call_found_nothing(call, meaning);
    }
    if (result == DUMPI_ENOMEM)
        pool_fail(on->party->memory);
    runner->is_done = result == DUMPI_END;
    if (result != DUMPI_END && result != DUMPI_ECUT)
        drop_pending(runner);
    return true;
}

static const sighting *still_pending(const scout *runner, uint64_t call, int64_t id) {
    const sighting *first = lookup_item(&runner->pending, KEY(id, 0));
    return first && first->call <= call ? first : NULL;
}

/* Returns the oldest request with this id if the one asked about has not ended before the call `limit`. */
static const sighting *run(const errand *on, int64_t id, uint64_t limit) {
    scout *runner = on->runner;
    if (!runner->twin && !(runner->twin = trace_open_twin(on->party->trace)))
        pool_fail(on->party->memory);
    while (!runner->is_done && runner->calls_read <= on->call)
        step(on);
    const sighting *waiting = still_pending(runner, on->call, id);
    while (waiting && !runner->is_done && runner->calls_read < limit)
        if (step(on))
            waiting = still_pending(runner, on->call, id);
    return waiting;
}

static void take_ended(scout *runner, uint64_t call, int64_t id, foresight *out) {
    sighting *ended = lookup_take(&runner->ended, KEY(call, id));
    if (!ended)
        return;
    *out = ended->seen;
    discard(runner, ended);
}

foresight scouts_foresee(scouts *party, uint64_t call, int64_t request) {
    const sighting *waiting = run(&(errand){party, &party->near, call, 0}, request, call + NEAR_CALLS);
    if (waiting && !party->near.is_done)
        waiting = run(&(errand){party, &party->far, call, NEAR_CALLS}, request, UINT64_MAX);
    foresight seen = {.never_ends = waiting, .cancel_asked = waiting && waiting->seen.cancel_asked};
    take_ended(&party->near, call, request, &seen);
    take_ended(&party->far, call, request, &seen);
    return seen;
}

void scouts_forget(scouts *party, uint64_t call, int64_t request) {
    foresight ignored;
    take_ended(&party->near, call, request, &ignored);
    take_ended(&party->far, call, request, &ignored);
}

void scouts_close(scouts *party) {
    trace_close_twin(party->near.twin);
    trace_close_twin(party->far.twin);
    party->near.twin = party->far.twin = NULL;
}
