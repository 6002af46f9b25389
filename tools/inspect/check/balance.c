#include "inspect/check/balance.h"

#include "lib/measure.h"
#include "lib/units.h"
#include "pass/reader.h"
#include "pass/single_calls.h"
#include <stdlib.h>

typedef struct volume {
    uint64_t messages;
    int64_t bytes;
} volume;

typedef struct delivery {
    uint32_t to;
    volume sent;
} delivery;

/* What a rank has sent is a lower bound, and what it has received an upper one, so a surplus is certain. */
typedef struct account {
    ARRAY_OF(delivery) deliveries;
    volume received;
    bool is_read;
    bool may_take_more_messages, may_take_more_bytes, may_withdraw;
} account;

typedef struct ledger {
    struct ledger_row {
        account own;
        volume due;
    } * rows; /* by rank */
} ledger;

static void add_delivery(void *context, const dumpi_peer_total *total) {
    if (total->peer >= 0)
        *ARRAY_ADD(((account *)context)->deliveries) =
            (delivery){(uint32_t)total->peer, {total->messages, total->bytes}};
}

static bool may_receive(const dumpi_signature *signature) {
    return signature->role == DUMPI_ROLE_RECEIVE || signature->role == DUMPI_ROLE_SENDRECV ||
           signature->role == DUMPI_ROLE_START || signature->role == DUMPI_ROLE_PROBE;
}

/* A call that failed or was left may have taken a message without its bytes, or not have sent its own. */
static void add_row(account *own, const dumpi_total_row *row) {
    const dumpi_signature *signature = row->signature;
    bool is_dubious = (row->errors || row->left) && signature->role != DUMPI_ROLE_LOCAL;
    own->may_withdraw |= is_dubious || signature->role == DUMPI_ROLE_CANCEL;
    own->may_take_more_bytes |= is_dubious || signature->label == DUMPI_CALL_Request_free;
    if (!may_receive(signature))
        return;
    own->received.messages += signature->role == DUMPI_ROLE_PROBE ? 0 : row->count;
    add_to(&own->received.bytes, row->bytes_received);
    own->may_take_more_messages |= signature->role == DUMPI_ROLE_START;
    own->may_take_more_bytes |= row->unsized > 0;
}

static void read_account(void *context, loop_piece *piece) {
    (void)context;
    account *own = piece->result;
    reader from;
    if (!reader_open_calls(&from, piece, piece->in->ranks[piece->index], READ_QUIETLY))
        return;
    dumpi_totals *totals = reader_open_totals(&from);
    own->is_read = totals && !dumpi_totals_unreturned_at(totals, 0) &&
                   dumpi_totals_each_peer(totals, DUMPI_PEER_SENT, add_delivery, own, NULL) == DUMPI_OK;
    const dumpi_total_row *row;
    for (size_t i = 0; own->is_read && (row = dumpi_totals_row_at(totals, i)); i++)
        add_row(own, row);
    dumpi_totals_close(totals);
    reader_close(&from);
}

static void serialise_account(serialiser *data, void *result) {
    account *own = result;
    SERIALISE(data, *own);
    SERIALISE_ARRAY(data, own->deliveries);
}

static void free_account(void *result) {
    free(((account *)result)->deliveries.items);
}

static void add_account(void *context, loop_piece *piece) {
    struct ledger_row *rows = ((ledger *)context)->rows;
    const account *own = piece->result;
    rows[piece->index].own = *own;
    for (size_t i = 0; own->is_read && !own->may_withdraw && i < own->deliveries.count; i++) {
        const delivery *one = &own->deliveries.items[i];
        if (one->to >= piece->in->rank_count)
            continue;
        rows[one->to].due.messages += one->sent.messages;
        add_to(&rows[one->to].due.bytes, one->sent.bytes);
    }
}

static char *surplus_of(uint32_t rank, const account *own, volume due) {
    if (!own->may_take_more_messages && due.messages > own->received.messages)
        return memory_printf("rank %u was sent %s message%s, but posted only %s receive%s", rank,
                             units_count(due.messages).text, units_plural(due.messages),
                             units_count(own->received.messages).text, units_plural(own->received.messages));
    if (!own->may_take_more_bytes && due.bytes > own->received.bytes)
        return memory_printf("rank %u was sent %s bytes, but received only %s", rank,
                             units_count((uint64_t)due.bytes).text,
                             units_count((uint64_t)own->received.bytes).text);
    return NULL;
}

static void compare(semantics *found, run_input *in) {
    static const loop reading = {sizeof(account), read_account,   add_account,
                                 free_account,    sizeof(ledger), .serialise_result = serialise_account};
    ledger all = {memory_zeroed(in->rank_count, sizeof *all.rows)};
    loop_run((loop_plan){&reading, in, in->rank_count, .context = &all});
    for (uint32_t rank = 0; rank < in->rank_count; rank++) {
        const struct ledger_row *row = &all.rows[rank];
        char *surplus = row->own.is_read ? surplus_of(rank, &row->own, row->due) : NULL;
        if (surplus)
            faults_add_surplus(&found->list, rank, surplus);
        free(surplus);
    }
    free(all.rows);
}

void balance_check(semantics *found, run_input *in) {
    const run_totals *totals = &in->totals;
    uint64_t whole = ranges_size(&totals->ranks[DUMPI_TOTALS_ONLY]) +
                     ranges_size(&totals->ranks[DUMPI_TOTALS_BESIDE_RING]);
    bool compares = whole == in->about->size && whole == in->rank_count &&
                    whole == ranges_size(&totals->finalized) && !found->list.counts[FAULT_MESSAGE] &&
                    !(dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_FILTERED);
    if (compares)
        compare(found, in);
    words limits = single_calls_limits(in);
    for (size_t i = 0; i < limits.count; i++)
        message_say("%s, so %s", limits.items[i],
                    compares
                        ? "messages are compared only by their sums, and collectives and requests not at all"
                        : "the messages, collectives and requests in the totals cannot be checked");
    words_free(&limits);
}
