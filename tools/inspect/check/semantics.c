#include "inspect/check/semantics.h"

#include "inspect/check/matching.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/replica.h"
#include "pass/solo.h"
#include "pass/task.h"

typedef struct digesting {
    feed *from;
    names *known;
    bool keeps_all_lines;
    ledger *book;
    faults *leaks;
} digesting;

static void carry_digesting(serialiser *data, void *context) {
    digesting *all = context;
    replica_carry_feed(data, &all->from);
    SERIALISE(data, all->keeps_all_lines);
    if (data->is_read)
        all->known = names_new();
}

static void release_digesting(void *context) {
    names_free(((digesting *)context)->known);
}

static void digest_rank(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    const digesting *all = context;
    solo rank;
    if (!solo_open(&rank, all->from, index, turn, 0))
        return;
    digester work = {.keeps_tails = dumpi_atlas_doubts(all->from->atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_ENDED};
    faults leaks = {.keeps_all = all->keeps_all_lines};
    for (const dumpi_event *event; (event = solo_next(&rank));) {
        if (!event->completed_count && event->call)
            continue;
        digester_take(&work, event);
        faults_add_leaks(&leaks, (fault_source){all->from->atlas, rank.stream, all->known}, event);
    }
    solo_close(&rank);
    digest_carry(result, &work.made);
    faults_carry(result, &leaks);
    digester_free(&work);
    faults_free(&leaks);
}

static void enter_rank(void *context, size_t index, serialiser *result) {
    const digesting *all = context;
    if (!serialiser_has_more(result))
        return;
    rank_digest digest;
    digest_carry(result, &digest);
    faults_carry(result, all->leaks);
    ledger_enter(all->book, all->from->ranks[index], &digest);
    digest_free(&digest);
}

void semantics_check(semantics *found, feed *from) {
    static const task digests = {sizeof(digesting), carry_digesting, NULL,
                                 release_digesting, digest_rank,     enter_rank};
    digesting all = {from, names_new(), found->list.keeps_all, ledger_new(from->atlas), &found->list};
    from->is_silent = true;
    progress_begin("comparing", false);
    task_run(&digests, &all, from->in, from->rank_count, 1);
    names_free(all.known);

    settlement settled = ledger_settle(all.book);
    progress_begin("matching", false);
    uint64_t judged = matching_judge_suspects(found, from, all.book, &settled.open);
    /* A job that still runs may have made more calls between the two readings. */
    found->sums.messages += settled.ends > judged ? (settled.ends - judged) / 2 : 0;
    found->sums.collectives += settled.collectives;
    found->sums.unknown_collectives += settled.unknown_collectives;
    found->sums.doubts |= settled.doubts;
    suspects_free(&settled.open);
    ledger_free(all.book);
}

void semantics_check_exactly(semantics *found, feed *from) {
    progress_begin("matching", false);
    matching_judge_all(found, from);
}

uint64_t semantics_faults(const semantics *found) {
    return found->list.counts[FAULT_MESSAGE] + found->list.counts[FAULT_COLLECTIVE] +
           found->list.counts[FAULT_REQUEST];
}

static void print_count(output *out, const char *before, uint64_t count, const char *noun) {
    output_printf(out, "%s%s %s%s", before, units_count(count).text, noun, units_plural(count));
}

void semantics_print(output *out, semantics *found, bool verbose) {
    const match_sums *sums = &found->sums;
    bool is_shortened = faults_print(out, &found->list);
    if (semantics_faults(found)) {
        print_count(out, "faults: ", found->list.counts[FAULT_MESSAGE], "unmatched message");
        print_count(out, ", ", found->list.counts[FAULT_COLLECTIVE], "mismatched collective");
        print_count(out, ", ", found->list.counts[FAULT_REQUEST], "leaked request");
        output_text(out, is_shortened ? " (--all lists them)\n" : "\n");
    }
    if (verbose) {
        print_count(out, "matched: ", sums->messages, "message");
        print_count(out, ", ", sums->collectives, "collective");
        output_char(out, '\n');
    }
    output_flush(out);
    if (!sums->unknown_ends && !sums->unknown_collectives)
        return;
    output text = output_in_memory();
    output_printf(&text, "%s %s and ", units_count(sums->unknown_ends).text,
                  sums->unknown_ends == 1 ? "send or receive" : "sends or receives");
    print_count(&text, "", sums->unknown_collectives, "collective");
    output_text(&text, " cannot be checked");
    for (uint32_t left = sums->doubts; left; left &= left - 1)
        output_printf(&text, "%s%s", left == sums->doubts ? ": " : "; ",
                      dumpi_doubt_text((dumpi_doubt)(left & -left)));
    message_say("%s", output_string(&text));
    output_free(&text);
}
