#include "resolve/rank/rank_reader.h"

#include "trace/trace.h"

enum { OLD_IN_CALLS = 4096, FEWEST_WORTH_A_PASS = 1024 };

/* The latest start of a request with these low bits in its id. One that is pushed out only looks old. */
typedef struct recent_start {
    int64_t id;
    uint64_t call;
} recent_start;

static void note_use(rank_reader *rank, recent_start *recent, int64_t id, uint64_t number, bool ends) {
    recent_start *start = &recent[(uint64_t)id % OLD_IN_CALLS];
    if (start->id != id || number - start->call > OLD_IN_CALLS)
        *POOL_TABLE_AT(rank_memory(rank), &rank->leaks.late_uses, TABLE_KEY(id), uint64_t) = number;
    else if (ends)
        start->id = 0;
}

static void observe(rank_reader *rank, recent_start *recent, const dumpi_call *call, uint64_t number) {
    const call_meaning *meaning = &rank->common->atlas->meanings[call->signature->label];
    number_list ids = call_list(call, meaning->request);
    for (size_t i = 0; i < ids.count; i++)
        if (meaning->makes_request || meaning->action == ACTION_START)
            recent[(uint64_t)ids.items[i] % OLD_IN_CALLS] = (recent_start){ids.items[i], number};
        else if (ids.items[i] != DUMPI_ID_REQUEST_NULL)
            note_use(rank, recent, ids.items[i], number, !call_found_nothing(call));
}

/* A completion may be among calls that were lost. */
static void scan(rank_reader *rank) {
    leak_watch *watch = &rank->leaks;
    watch->has_scanned = true;
    if (!(watch->twin = trace_open_twin(rank->trace)))
        pool_fail(rank_memory(rank));
    recent_start *recent = pool_take(rank_memory(rank), OLD_IN_CALLS, sizeof *recent);
    const dumpi_call *call;
    dumpi_result result;
    for (uint64_t number = rank->calls_skipped;
         (result = dumpi_trace_next(watch->twin, &call, NULL)) == DUMPI_OK; number++)
        observe(rank, recent, call, number);
    watch->is_blind = result != DUMPI_END;
    pool_give(recent);
    trace_close_twin(watch->twin);
    watch->twin = NULL;
}

static void list_old_sends(rank_reader *rank, operation_list *old) {
    for (size_t i = 0; i < rank->requests.capacity; i++) {
        for (id_link *link = rank->requests.buckets[i]; link; link = link->next) {
            operation *op = operation_of_link(link);
            if (op->shown.kind == DUMPI_OPERATION_SEND && !op->twin && !op->shown.outcome &&
                !(op->shown.flags & (DUMPI_OPERATION_INHERITED | DUMPI_OPERATION_CANCEL_ASKED)) &&
                rank->mark.number - op->shown.posted.number > OLD_IN_CALLS)
                rank_list(rank, old, op);
        }
    }
}

static void let_go(rank_reader *rank, operation *op) {
    id_queues_remove(&rank->requests, &op->link);
    op->shown.flags |= DUMPI_OPERATION_LEAKED;
    leaks_judge(rank, op);
    rank_complete(rank, op, DUMPI_OUTCOME_FREED);
    op->shown.completed.signature = NULL;
}

COLD void leaks_sweep(rank_reader *rank) {
    leak_watch *watch = &rank->leaks;
    operation_list old = {0};
    if (rank->common->flags & DUMPI_STREAM_EARLY_LEAKS && rank->mark.signature && !watch->is_blind)
        list_old_sends(rank, &old);
    if (!watch->has_scanned && old.count >= FEWEST_WORTH_A_PASS)
        scan(rank);
    operations_sort(&old);
    for (size_t i = 0; watch->has_scanned && !watch->is_blind && i < old.count; i++) {
        const uint64_t *last_use = table_find(&watch->late_uses, TABLE_KEY(old.items[i]->request));
        if (!last_use || *last_use < rank->mark.number)
            let_go(rank, operation_of(old.items[i]));
    }
    POOL_ARRAY_FREE(old);
    rank->sweep_count = rank->requests.count / 2 * 3 + FEWEST_WORTH_A_PASS;
}

/* MPI shares a handle only among requests that are complete at once, which a receive from a rank is not. */
void leaks_judge(const rank_reader *rank, operation *op) {
    int64_t id = op->shown.request;
    if (!id || op->shown.kind == DUMPI_OPERATION_RECEIVE)
        return;
    if (id <= rank->lost.highest_guessed_request || table_find(&rank->leaks.shared_ids, TABLE_KEY(id)))
        op->shown.flags |= DUMPI_OPERATION_MAY_BE_OTHER;
}
