#include "simulate/flatten/plan.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/replica.h"
#include "pass/task.h"
#include "simulate/flatten/dry_run.h"
#include "simulate/flatten/lower.h"
#include <stdlib.h>

static void tell(uint64_t count, const char *noun, const char *rest) {
    if (count)
        message_say("%s %s%s %s", units_count(count).text, noun, units_plural(count), rest);
}

static bool tell_losses(const plan_losses *losses) {
    tell(losses->unplaced, "operation", "left out: the peer or communicator is unknown, or outside the run");
    tell(losses->unsized, "operation", "given 0 bytes: the datatype's size is unknown");
    tell(losses->oversized, "operation", "left out: a message of over 1 TiB cannot be true");
    tell(losses->lone_sends, "send", "left out: no receive matches");
    tell(losses->lone_receives, "receive", "left out: no send matches");
    tell(losses->lone_collectives, "collective call", "left out: not all ranks make the same one");
    tell(losses->guessed, "wildcard receive",
         "given the first message that fits: no status tells which it got");
    tell(losses->delayed_receives, "receive", "completed later than in the program, which would deadlock");
    return losses->unplaced || losses->lone_sends || losses->lone_receives || losses->lone_collectives ||
           losses->delayed_receives;
}

/* The first of these may change a plan unseen; the others only explain a loss. */
static void tell_doubts(uint32_t doubts, bool has_losses) {
    const uint32_t grave =
        DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_IMPORTED | DUMPI_DOUBT_IN_PLACE;
    const uint32_t telling = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_EXTERNAL;
    doubts &= grave | (has_losses ? telling : 0);
    for (uint32_t doubt = 1; doubt && doubt <= doubts; doubt <<= 1)
        if (doubts & doubt)
            message_say("the trace does not tell everything: %s", dumpi_doubt_text(doubt));
}

/* ---- A plan's parts ---- */

static void empty_rank(plan_rank *own) {
    step_log_free(&own->steps);
    free(own->host);
    free(own->mesh.items);
    *own = (plan_rank){0};
}

static void allocate(plan *flat) {
    flat->ranks = memory_zeroed(flat->size, sizeof(plan_rank));
    flat->stores = memory_zeroed(task_team_size(), sizeof(block_store));
    for (unsigned process = 0; process < task_team_size(); process++)
        block_store_init(&flat->stores[process], flat->options.scratch, process, flat->size);
}

void plan_free(plan *flat) {
    for (uint32_t rank = 0; rank < flat->size; rank++)
        empty_rank(&flat->ranks[rank]);
    for (unsigned process = 0; process < task_team_size(); process++)
        block_store_free(&flat->stores[process]);
    free(flat->stores);
    free(flat->ranks);
    free(flat);
}

void plan_carry(serialiser *data, plan **flat) {
    if (data->is_read)
        *flat = memory_zeroed(1, sizeof **flat);
    char *scratch = (char *)(*flat)->options.scratch;
    SERIALISE(data, **flat);
    serialise_text(data, &scratch);
    if (!data->is_read)
        return;
    (*flat)->options.scratch = scratch;
    allocate(*flat);
    (*flat)->options.scratch = NULL;
    free(scratch);
}

static void carry_rank(serialiser *data, plan_rank *own, block_store *store) {
    step_log steps = data->is_read ? (step_log){.store = store} : own->steps;
    SERIALISE(data, *own);
    step_log_carry(data, &steps);
    own->steps = steps;
    serialise_text(data, &own->host);
    SERIALISE_ARRAY(data, own->mesh);
}

void plan_carry_rank(serialiser *data, plan *flat, uint32_t rank) {
    carry_rank(data, &flat->ranks[rank], flat->stores);
}

static bool say_if_unstored(const plan *flat, int error) {
    if (error)
        block_store_say_failure(flat->stores, error);
    return error;
}

/* ---- The first pass ---- */

typedef struct first_pass {
    feed *from;
    plan *flat;
    int store_error;
} first_pass;

static void carry_pass(serialiser *data, void *context) {
    first_pass *pass = context;
    replica_carry_feed(data, &pass->from);
    plan_carry(data, &pass->flat);
}

static void release_pass(void *context) {
    plan_free(((first_pass *)context)->flat);
}

static void lower_one(void *context, size_t index, parallel_turn *turn, serialiser *result) {
    const first_pass *pass = context;
    block_store *store = &pass->flat->stores[task_own_process()];
    plan_rank own = {.steps.store = store};
    plan_losses losses = {0};
    uint32_t flags = DUMPI_STREAM_FORESEE | (pass->flat->options.faithful ? DUMPI_STREAM_POLLING : 0);
    solo rank;
    bool is_read = !store->error && solo_open_whole(&rank, pass->from, index, turn, flags);
    lower_rank(is_read ? &rank : NULL, pass->flat, pass->from->in, &own, &losses);
    if (is_read)
        solo_close(&rank);
    int error = block_store_publish(store);
    SERIALISE(result, error);
    SERIALISE(result, losses);
    carry_rank(result, &own, store);
    empty_rank(&own);
}

static void gather_one(void *context, size_t index, serialiser *result) {
    first_pass *pass = context;
    plan *flat = pass->flat;
    int error;
    plan_losses losses;
    SERIALISE(result, error);
    SERIALISE(result, losses);
    carry_rank(result, &flat->ranks[pass->from->ranks[index]], &flat->stores[task_process_of(index)]);
    pass->store_error = pass->store_error ? pass->store_error : error;
    flat->losses.unplaced += losses.unplaced;
    flat->losses.unsized += losses.unsized;
    flat->losses.oversized += losses.oversized;
    flat->losses.too_wide += losses.too_wide;
}

static bool lower_each(plan *flat, feed *from) {
    static const task lowering = {sizeof(first_pass), carry_pass, NULL, release_pass, lower_one, gather_one};
    first_pass pass = {from, flat, 0};
    task_run(&lowering, &pass, from->in, from->rank_count, 1);
    for (plan_rank *own = flat->ranks; own < flat->ranks + flat->size; own++) {
        if (own->steps.store)
            continue;
        own->steps.store = flat->stores;
        lower_rank(NULL, flat, from->in, own, &flat->losses);
    }
    return !say_if_unstored(flat, pass.store_error);
}

/* Only all ranks together can tell whether collectives can stay whole. */
static bool lower_all(plan *flat, feed *from) {
    bool lacks_ranks = flat->options.collectives == COLLECTIVES_KEEP && from->rank_count < flat->size;
    if (!lacks_ranks && !lower_each(flat, from))
        return false;
    if (!lacks_ranks && !flat->losses.too_wide)
        return true;
    message_say("collectives are expanded: %s", lacks_ranks
                                                    ? "a whole one needs all ranks"
                                                    : "some are too large to count their bytes in an int");
    flat->options.collectives = COLLECTIVES_EXPAND;
    flat->losses = (plan_losses){0};
    for (uint32_t rank = 0; rank < flat->size; rank++)
        empty_rank(&flat->ranks[rank]);
    from->is_silent = !lacks_ranks;
    return lower_each(flat, from);
}

/* ---- All passes ---- */

static bool run_steps(plan *flat) {
    progress_begin("pairing", false);
    bool finished = dry_run_perform(flat);
    tell_doubts(flat->doubts, tell_losses(&flat->losses) || !finished);
    return !say_if_unstored(flat, block_store_publish(flat->stores)) && finished;
}

plan *plan_make(tour *in, plan_options options) {
    feed from;
    progress_begin("reading", false);
    if (!feed_open(&from, in))
        return NULL;
    uint32_t doubts = dumpi_atlas_doubts(from.atlas, DUMPI_RANK_ANY);
    if (doubts & DUMPI_DOUBT_NO_ARGUMENTS) {
        message_say("nothing can be simulated: %s", dumpi_doubt_text(DUMPI_DOUBT_NO_ARGUMENTS));
        feed_close(&from);
        return NULL;
    }
    plan *flat = memory_zeroed(1, sizeof *flat);
    uint32_t beyond_last = from.ranks[from.rank_count - 1] + 1;
    *flat =
        (plan){options, in->about->size > beyond_last ? in->about->size : beyond_last, .doubts = doubts,
               .pairs_by_time = (doubts & (DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_CLOCKS)) == DUMPI_DOUBT_DROPPED};
    allocate(flat);
    bool lowered = lower_all(flat, &from);
    feed_close(&from);
    if (lowered && run_steps(flat))
        return flat;
    plan_free(flat);
    return NULL;
}
