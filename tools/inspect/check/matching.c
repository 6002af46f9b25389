/* How a message is judged depends on its two ranks alone. So each process of a team can take a block of the
 * suspects, if it also reads their peers. A collective needs all its members at once. */
#include "inspect/check/matching.h"

#include "pass/replica.h"
#include "pass/task.h"
#include <stdlib.h>

enum { EVENTS_PER_PROGRESS = 1 << 16 };

typedef struct block {
    range owners; /* it judges the receives of these ranks, and their sends that have none */
    ranges ranks; /* that it reads */
} block;

typedef struct inquest {
    feed *from;
    bool judges_all;
    suspects open;
    ARRAY_OF(block) blocks;
    semantics *found;
    bool keeps_all_lines;
    uint64_t ends_judged;
} inquest;

/* The work on one block. */
typedef struct judge {
    const inquest *all;
    range owners;
    fault_source source;
    semantics found;
    uint64_t ends;
} judge;

/* ---- Judging ---- */

static bool is_suspect_message(const judge *work, const dumpi_operation *op) {
    const ranges *ranks = &work->all->open.of_messages;
    uint32_t owner = (uint32_t)op->rank;
    return owner >= work->owners.first && owner <= work->owners.last && ranges_contain(ranks, owner) &&
           (op->peer < 0 || ranges_contain(ranks, (uint32_t)op->peer));
}

static void judge_message(judge *work, const dumpi_event *event) {
    const dumpi_operation *op = event->receive ? event->receive : event->send;
    if (!work->all->judges_all && !is_suspect_message(work, op))
        return;
    work->ends += event->match == DUMPI_MATCH_FOUND ? 2 : 1;
    work->found.sums.messages += event->match == DUMPI_MATCH_FOUND;
    work->found.sums.unknown_ends += event->match == DUMPI_MATCH_UNKNOWN;
    work->found.sums.doubts |= event->doubts;
    if (event->match == DUMPI_MATCH_NONE)
        faults_add_unmatched(&work->found.list, work->source, op);
}

static bool is_suspect_collective(const judge *work, const dumpi_scope *scope) {
    return scope && table_find(&work->all->open.scopes, digest_scope_key(scope->kind, scope->id));
}

static void judge_collective(judge *work, const dumpi_event *event) {
    const dumpi_collective *all = event->collective;
    if (!work->all->judges_all && !is_suspect_collective(work, all->scope))
        return;
    if (all->mismatches) {
        faults_add_mismatch(&work->found.list, work->source, all);
        return;
    }
    work->found.sums.collectives += event->match == DUMPI_MATCH_FOUND;
    work->found.sums.unknown_collectives += event->match == DUMPI_MATCH_UNKNOWN;
    work->found.sums.doubts |= event->doubts;
}

/* Damage has been reported already, so only a lack of memory is a failure. */
static dumpi_result judge_events(judge *work, dumpi_stream *stream, parallel_turn *turn, dumpi_error *err) {
    for (uint64_t events = 1;; events++) {
        const dumpi_event *event;
        dumpi_result result = dumpi_stream_next(stream, &event, err);
        if (result == DUMPI_END || result == DUMPI_ENOMEM)
            return result;
        if (events % EVENTS_PER_PROGRESS == 0)
            parallel_progress(turn, dumpi_stream_progress(stream));
        if (result != DUMPI_OK)
            continue;
        if (event->kind == DUMPI_EVENT_MESSAGE)
            judge_message(work, event);
        else if (event->kind == DUMPI_EVENT_COLLECTIVE)
            judge_collective(work, event);
        else if (work->all->judges_all)
            faults_add_leaks(&work->found.list, work->source, event);
    }
}

static dumpi_result open_block(const feed *from, const block *own, dumpi_stream **stream, dumpi_error *err) {
    uint32_t *ranks = memory_zeroed(from->rank_count, sizeof *ranks);
    size_t count = 0;
    for (size_t i = 0; i < from->rank_count; i++)
        if (ranges_contain(&own->ranks, from->ranks[i]))
            ranks[count++] = from->ranks[i];
    dumpi_result result = dumpi_stream_open(
        from->atlas, ranks, count, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED | FEED_FLAGS, stream, err);
    free(ranks);
    return result;
}

static void judge_block(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    const inquest *all = context;
    dumpi_stream *stream;
    dumpi_error err;
    dumpi_result outcome = open_block(all->from, &all->blocks.items[index], &stream, &err);
    judge work = {all,
                  all->blocks.items[index].owners,
                  {all->from->atlas, stream, names_new()},
                  .found.list.keeps_all = all->keeps_all_lines};
    if (outcome != DUMPI_OK || judge_events(&work, stream, turn, &err) != DUMPI_END)
        parallel_fail(turn, &err);
    dumpi_stream_close(stream);
    names_free(work.source.known);
    SERIALISE(result, work.ends);
    SERIALISE(result, work.found.sums);
    faults_carry(result, &work.found.list);
    faults_free(&work.found.list);
}

static void gather_block(void *context, size_t index, serialiser *result) {
    (void)index;
    inquest *all = context;
    uint64_t ends;
    match_sums more, *sums = &all->found->sums;
    SERIALISE(result, ends);
    SERIALISE(result, more);
    faults_carry(result, &all->found->list);
    all->ends_judged += ends;
    sums->messages += more.messages;
    sums->collectives += more.collectives;
    sums->unknown_ends += more.unknown_ends;
    sums->unknown_collectives += more.unknown_collectives;
    sums->doubts |= more.doubts;
}

/* ---- Sharing out ---- */

/* Workers get blocks only when no collective is suspect. */
static void carry_inquest(serialiser *data, void *context) {
    inquest *all = context;
    replica_carry_feed(data, &all->from);
    SERIALISE(data, all->keeps_all_lines);
    SERIALISE_ARRAY(data, all->open.of_messages);
    SERIALISE(data, all->blocks.count);
    if (data->is_read)
        all->blocks.items = memory_zeroed(all->blocks.count, sizeof(block));
}

static void carry_block(serialiser *data, void *context, size_t index) {
    block *own = &((inquest *)context)->blocks.items[index];
    SERIALISE(data, own->owners);
    SERIALISE_ARRAY(data, own->ranks);
}

static void free_blocks(inquest *all) {
    for (size_t i = 0; i < all->blocks.count; i++)
        ranges_free(&all->blocks.items[i].ranks);
    free(all->blocks.items);
    all->blocks.items = NULL;
    all->blocks.count = all->blocks.capacity = 0;
}

static void release_inquest(void *context) {
    free_blocks(context);
    ranges_free(&((inquest *)context)->open.of_messages);
}

static void add_with_peers(block *own, uint32_t rank, const ledger *book, const ranges *suspect) {
    const ranges *peers = ledger_peers_of(book, rank);
    own->owners.last = rank;
    ranges_add(&own->ranks, rank);
    for (size_t i = 0; peers && i < peers->count; i++)
        for (uint32_t peer = peers->items[i].first; peer <= peers->items[i].last; peer++)
            if (ranges_contain(suspect, peer))
                ranges_add(&own->ranks, peer);
}

/* False if that would gain nothing, as when all ranks talk to all. */
static bool split_into_blocks(inquest *all, const ledger *book) {
    const ranges *suspect = &all->open.of_messages;
    uint64_t total = ranges_size(suspect), each = (total - 1) / task_team_size() + 1, taken = 0;
    block *own = NULL;
    for (size_t i = 0; i < suspect->count; i++) {
        for (uint32_t rank = suspect->items[i].first; rank <= suspect->items[i].last; rank++) {
            if (taken++ % each == 0)
                (own = ARRAY_ADD(all->blocks))->owners.first = rank;
            add_with_peers(own, rank, book, suspect);
            if (taken % each == 0 && ranges_size(&own->ranks) == total)
                return false;
        }
    }
    return true;
}

static block *make_single_block(inquest *all) {
    free_blocks(all);
    block *own = ARRAY_ADD(all->blocks);
    own->owners.last = UINT32_MAX;
    return own;
}

static void judge_blocks(inquest *all) {
    static const task judging = {sizeof(inquest), carry_inquest, carry_block,
                                 release_inquest, judge_block,   gather_block};
    all->keeps_all_lines = all->found->list.keeps_all;
    task_run(&judging, all, all->from->in, all->blocks.count, 1);
    free_blocks(all);
}

uint64_t matching_judge_suspects(semantics *found, feed *from, const ledger *book, const suspects *open) {
    if (!open->of_messages.count && !open->of_collectives.count)
        return 0;
    inquest all = {from, .open = *open, .found = found};
    if (open->of_collectives.count || task_team_size() == 1 || !split_into_blocks(&all, book)) {
        block *own = make_single_block(&all);
        ranges_add_all(&own->ranks, &open->of_messages);
        ranges_add_all(&own->ranks, &open->of_collectives);
    }
    judge_blocks(&all);
    return all.ends_judged;
}

void matching_judge_all(semantics *found, feed *from) {
    inquest all = {from, .judges_all = true, .found = found};
    ranges_add_span(&make_single_block(&all)->ranks, 0, from->ranks[from->rank_count - 1]);
    judge_blocks(&all);
}
