/* Finds where threads used one route in calls that overlap, so that the trace does not show the order in
 * which MPI took them. A call is recorded when it returns, so this needs a pass of its own. */
#include "resolve/match/matcher.h"

#include "trace/start_up.h"
#include "trace/trace.h"

enum { CALLS_BEFORE_INIT = 64 };

typedef struct route_history {
    /* The latest call, and the latest of another thread. */
    uint32_t thread;
    int64_t end_ns, other_end_ns;
    bool is_used, has_other, has_race;
    int64_t from_ns, to_ns; /* what all its races lie within */
} route_history;

typedef struct races {
    table routes;
} races;

/* The next call that can be read, or NULL. `*lacks_memory` is set if that is why. */
static const dumpi_call *next_call(dumpi_trace *twin, bool *lacks_memory) {
    const dumpi_call *call;
    for (dumpi_result result; (result = dumpi_trace_next(twin, &call, NULL)) != DUMPI_OK;) {
        *lacks_memory |= result == DUMPI_ENOMEM;
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return NULL;
    }
    return call;
}

static bool may_have_threads(dumpi_trace *twin) {
    const dumpi_call *call;
    bool lacks_memory = false;
    for (size_t i = 0; i < CALLS_BEFORE_INIT && (call = next_call(twin, &lacks_memory)); i++)
        if (call->signature->role == DUMPI_ROLE_INIT)
            return start_up_thread_level(twin, call) == THREAD_MULTIPLE;
    return true;
}

static bool posts_messages(const dumpi_call *call, const call_meaning *meaning) {
    return meaning->action == ACTION_MESSAGE || meaning->action == ACTION_START ||
           (meaning->action == ACTION_PROBE && !call_found_nothing(call));
}

/* Whether the call overlaps an earlier one of another thread. Without times, any two do. */
static bool overlaps(const route_history *history, const dumpi_call *call) {
    if (!history->is_used || (history->thread == call->thread && !history->has_other))
        return false;
    int64_t end_ns = history->thread == call->thread ? history->other_end_ns : history->end_ns;
    return end_ns > call->start_ns || !(call->mask & DUMPI_HAS_WALL_TIME);
}

static void note_use(route_history *history, const dumpi_call *call) {
    if (history->is_used && history->thread != call->thread) {
        history->has_other = true;
        history->other_end_ns = history->end_ns;
    }
    history->is_used = true;
    history->thread = call->thread;
    history->end_ns = call_is_unfinished(call) ? INT64_MAX : call->end_ns;
}

static void note_race(route_history *history, const dumpi_call *call) {
    int64_t end_ns = call_is_unfinished(call) ? INT64_MAX : call->end_ns;
    if (!history->has_race || call->start_ns < history->from_ns)
        history->from_ns = call->start_ns;
    if (!history->has_race || end_ns > history->to_ns)
        history->to_ns = end_ns;
    history->has_race = true;
}

static bool may_overlap(dumpi_trace *twin, const call_meaning *meanings) {
    route_history all = {0};
    bool lacks_memory = false;
    dumpi_trace_rewind(twin);
    for (const dumpi_call *call; (call = next_call(twin, &lacks_memory));) {
        if (!posts_messages(call, &meanings[call->signature->label]))
            continue;
        if (overlaps(&all, call) || (call_is_unfinished(call) && all.is_used && all.thread != call->thread))
            return true;
        note_use(&all, call);
    }
    return lacks_memory;
}

bool races_are_possible(const dumpi_trace *trace, const call_meaning *meanings) {
    const dumpi_call plain_init = {.signature = dumpi_signature_of(DUMPI_CALL_Init)};
    if (dumpi_trace_calls_made(trace, DUMPI_CALL_Init) &&
        start_up_thread_level(trace, &plain_init) < THREAD_MULTIPLE)
        return false;
    dumpi_trace *twin = trace_open_twin(trace);
    bool are_possible = !twin || (may_have_threads(twin) && may_overlap(twin, meanings));
    trace_close_twin(twin);
    return are_possible;
}

static table_key route_of(const dumpi_operation *op) {
    dumpi_direction direction = op->kind == DUMPI_OPERATION_SEND ? DUMPI_OUTWARD : DUMPI_INWARD;
    return TABLE_KEY((int64_t)operation_context(op, op->tag), direction, op->peer);
}

static void follow(rank_reader *rank, rank_reader *ahead) {
    for (size_t i = 0; i < ahead->posted.count; i++) {
        const dumpi_operation *op = ahead->posted.items[i];
        if (!operation_is_message(operation_of(op)) || !op->scope || operation_of(op)->series)
            continue;
        route_history *history =
            POOL_TABLE_AT(rank_memory(rank), &rank->races->routes, route_of(op), route_history);
        /* A probe leaves the order alone, though what it saw is in doubt along with its neighbours. */
        if (op->kind == DUMPI_OPERATION_PROBE)
            continue;
        if (overlaps(history, ahead->call))
            note_race(history, ahead->call);
        note_use(history, ahead->call);
    }
    for (size_t i = 0; i < ahead->completed.count; i++)
        operation_release(&rank->common->unused, operation_of(ahead->completed.items[i]));
}

/* A second reader over the same trace resolves the communicators, persistent requests and wildcards. */
void races_find(rank_reader *rank) {
    rank->races = POOL_NEW(rank_memory(rank), races);
    rank_reader *ahead = rank->race_reader = pool_take_lasting(rank_memory(rank), 1, sizeof *ahead);
    *ahead =
        (rank_reader){.common = rank->common, .world = rank->world, .trace = trace_open_twin(rank->trace)};
    if (!ahead->trace)
        pool_fail(rank_memory(rank));
    rank_begin(ahead);
    for (dumpi_result result = DUMPI_OK; result != DUMPI_END;) {
        result = rank_read(ahead, NULL);
        if (result == DUMPI_OK || result == DUMPI_END) {
            rank_interpret(ahead);
            follow(rank, ahead);
        }
    }
    trace_close_twin(ahead->trace);
    ahead->trace = NULL;
    size_t position = 0;
    table all = rank->races->routes;
    rank->races->routes = (table){0};
    for (const route_history *history; (history = table_next(&all, &position));)
        if (history->has_race)
            *POOL_TABLE_AT(rank_memory(rank), &rank->races->routes, table_key_of_value(history),
                           route_history) = *history;
    table_free(&all);
}

bool races_involve(const rank_reader *rank, const operation *op) {
    const route_history *history = table_find(&rank->races->routes, route_of(&op->shown));
    const dumpi_call_mark *posted = &op->shown.posted;
    return history && !op->series && posted->end_ns >= history->from_ns && posted->start_ns <= history->to_ns;
}
