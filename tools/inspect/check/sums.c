#include "inspect/check/sums.h"

#include "pass/reader.h"

typedef struct rank_sums {
    dumpi_tally tally;
    faults leaks;
} rank_sums;

static void sum_rank(void *whole, loop_piece *piece) {
    rank_sums *sums = piece->result;
    reader from;
    sums->leaks.style = ((const rank_sums *)whole)->leaks.style;
    sums->tally.needs_matching = !reader_open_events(&from, piece, piece->in->ranks[piece->index], 0, 0);
    if (sums->tally.needs_matching)
        return;
    for (const dumpi_event *event; !sums->tally.needs_matching && (event = reader_next_event(&from));) {
        dumpi_tally_add(&sums->tally, event);
        if (event->completed_count)
            faults_add_leaks(&sums->leaks, (fault_source){piece->in->atlas, from.stream, &piece->code},
                             event);
    }
    reader_close(&from);
}

static void add_rank(void *whole, loop_piece *piece) {
    rank_sums *all = whole, *more = piece->result;
    all->tally.balance += more->tally.balance;
    all->tally.messages += more->tally.messages;
    all->tally.collectives += more->tally.collectives;
    all->tally.needs_matching |= more->tally.needs_matching;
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
    rank_sums all = {.leaks.style = found->list.style};
    loop_run((loop_plan){&summing, in, in->rank_count, .context = &all});
    if (all.tally.needs_matching || all.tally.balance) {
        faults_free(&all.leaks);
        return false;
    }
    *found = (semantics){{.messages = all.tally.messages, .collectives = all.tally.collectives}, all.leaks};
    return true;
}
