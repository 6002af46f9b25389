#include "inspect/check/sums.h"

#include "base/checksum.h"
#include "pass/reader.h"

typedef struct rank_sums {
    uint64_t balance;
    uint64_t sends, collectives; /* of which this rank is the first member */
    bool is_doubtful;
    faults leaks;
} rank_sums;

/* Over the members of a scope these add up to 0, and no smaller set of them does. */
static uint64_t weight_of(const dumpi_operation *op) {
    const dumpi_scope *scope = op->scope;
    int64_t size = (int64_t)scope->sizes[0] + scope->sizes[1],
            own = (op->side ? scope->sizes[0] : 0) + (int64_t)op->scope_rank;
    int64_t here[] = {scope->kind, scope->id, own},
            next[] = {scope->kind, scope->id, own + 1 == size ? 0 : own + 1};
    return checksum_of(here, sizeof here) - checksum_of(next, sizeof next);
}

static void add_operation(rank_sums *sums, const dumpi_operation *op) {
    dumpi_digest own;
    sums->is_doubtful |= !dumpi_operation_digest(op, &own);
    if (sums->is_doubtful)
        return;
    if (op->kind == DUMPI_OPERATION_COLLECTIVE) {
        sums->balance += own.identity * weight_of(op) + own.balance * (2 * (uint64_t)op->scope->id + 1);
        sums->collectives += !op->side && !op->scope_rank;
    } else {
        sums->balance += op->kind == DUMPI_OPERATION_SEND ? own.identity : -own.identity;
        sums->sends += op->kind == DUMPI_OPERATION_SEND;
    }
}

static void sum_rank(void *whole, loop_piece *piece) {
    const uint32_t harmless = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_CLOCKS;
    rank_sums *sums = piece->result;
    reader from;
    sums->leaks.keeps_all = ((const rank_sums *)whole)->leaks.keeps_all;
    sums->is_doubtful = !reader_open_events(&from, piece, piece->in->ranks[piece->index], 0, 0);
    if (sums->is_doubtful)
        return;
    int64_t thread = -1;
    for (const dumpi_event *event; !sums->is_doubtful && (event = reader_next_event(&from));) {
        for (size_t i = 0; i < event->completed_count; i++) {
            const dumpi_operation *op = event->completed[i];
            bool is_message = op->kind <= DUMPI_OPERATION_RECEIVE && op->outcome != DUMPI_OUTCOME_CANCELLED;
            if (is_message || op->kind == DUMPI_OPERATION_COLLECTIVE)
                add_operation(sums, op);
            sums->is_doubtful |= is_message && thread >= 0 && op->posted.thread != thread;
            thread = is_message ? op->posted.thread : thread;
        }
        sums->is_doubtful |= event->kind == DUMPI_EVENT_END && event->doubts & ~harmless;
        if (event->completed_count)
            faults_add_leaks(&sums->leaks, (fault_source){piece->in->atlas, from.stream, &piece->code},
                             event);
    }
    reader_close(&from);
}

static void add_rank(void *whole, loop_piece *piece) {
    rank_sums *all = whole, *more = piece->result;
    all->balance += more->balance;
    all->sends += more->sends;
    all->collectives += more->collectives;
    all->is_doubtful |= more->is_doubtful;
    faults_merge(&all->leaks, &more->leaks);
}

static void serialise_sums(serialiser *data, void *result) {
    SERIALISE(data, *(rank_sums *)result);
    faults_serialise(data, &((rank_sums *)result)->leaks);
}

static void free_sums(void *result) {
    faults_free(&((rank_sums *)result)->leaks);
}

bool sums_agree(semantics *found, run_input *in) {
    static const loop summing = {sizeof(rank_sums), sum_rank,          add_rank,
                                 free_sums,         sizeof(rank_sums), .serialise_result = serialise_sums};
    rank_sums all = {.leaks.keeps_all = found->list.keeps_all};
    loop_run((loop_plan){&summing, in, in->rank_count, .context = &all});
    if (all.is_doubtful || all.balance) {
        faults_free(&all.leaks);
        return false;
    }
    *found = (semantics){{.messages = all.sends, .collectives = all.collectives}, all.leaks};
    return true;
}
