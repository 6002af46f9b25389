#include "flat/plan.h"

#include "flat/lower.h"
#include "flat/pen.h"
#include "flat/rehearsal.h"
#include "frame/message.h"
#include "frame/units.h"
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
    const uint32_t grave = DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_IMPORTED;
    const uint32_t telling = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_EXTERNAL;
    doubts &= grave | (has_losses ? telling : 0);
    for (uint32_t doubt = 1; doubt && doubt <= doubts; doubt <<= 1)
        if (doubts & doubt)
            message_say("the trace does not tell everything: %s", dumpi_doubt_text(doubt));
}

static void empty_lanes(plan *flat) {
    for (lane *own = flat->lanes; own < flat->lanes + flat->size; own++) {
        tape_free(&own->steps);
        free(own->host);
        free(own->mesh.items);
        *own = (lane){0};
    }
}

static bool lower_each(plan *flat, feed *from) {
    for (size_t rank = 0, index = 0; rank < flat->size; rank++) {
        lane *own = &flat->lanes[rank];
        own->steps.store = &flat->store;
        if (index == from->rank_count || from->ranks[index] != rank) {
            pen idle = pen_for(flat, own, from->in);
            pen_finish(&idle);
        } else if (feed_start_rank(from, index++, DUMPI_STREAM_FORESEE)) {
            lower_rank(from, flat, own);
        } else {
            return false;
        }
    }
    return true;
}

/* Only all ranks together can tell whether collectives can stay whole. */
static bool lower_all(plan *flat, feed *from) {
    from->share = PLAN_SHARE / 2;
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
    empty_lanes(flat);
    return lower_each(flat, from);
}

plan *plan_make(tour *in, plan_options options) {
    feed from;
    if (!feed_open(&from, in))
        return NULL;
    if (dumpi_atlas_doubts(from.atlas, DUMPI_RANK_ANY) & DUMPI_DOUBT_NO_ARGUMENTS) {
        message_say("nothing can be simulated: %s", dumpi_doubt_text(DUMPI_DOUBT_NO_ARGUMENTS));
        feed_close(&from);
        return NULL;
    }
    plan *flat = memory_zeroed(1, sizeof *flat);
    uint32_t beyond_last = from.ranks[from.rank_count - 1] + 1;
    flat->options = options;
    flat->size = in->about->size > beyond_last ? in->about->size : beyond_last;
    flat->lanes = memory_zeroed(flat->size, sizeof(lane));
    flat->store = spool_for(options.scratch, flat->size);
    flat->doubts = dumpi_atlas_doubts(from.atlas, DUMPI_RANK_ANY);
    flat->pairs_by_time = (flat->doubts & (DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_CLOCKS)) == DUMPI_DOUBT_DROPPED;
    bool lowered = lower_all(flat, &from);
    feed_close(&from);
    bool rehearsed = lowered && rehearsal_run(flat);
    tell_doubts(flat->doubts, tell_losses(&flat->losses) || !rehearsed);
    if (rehearsed)
        return flat;
    plan_free(flat);
    return NULL;
}

void plan_free(plan *flat) {
    empty_lanes(flat);
    spool_free(&flat->store);
    free(flat->lanes);
    free(flat);
}
