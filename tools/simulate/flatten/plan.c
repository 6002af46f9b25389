#include "simulate/flatten/plan.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/survey.h"
#include "pass/team.h"
#include "simulate/flatten/dry_run.h"
#include "simulate/flatten/translate.h"
#include <stdlib.h>

static void print_count(uint64_t count, const char *noun, const char *rest) {
    if (count)
        message_say("%s %s%s %s", units_count(count).text, noun, units_plural(count), rest);
}

static bool print_losses(const plan_losses *losses) {
    print_count(losses->unknown_peer, "operation",
                "left out: the peer or communicator is unknown, or outside the run");
    print_count(losses->unsized, "operation", "given 0 bytes: the datatype's size is unknown");
    print_count(losses->oversized, "operation", "left out: a message of over 1 TiB cannot be true");
    print_count(losses->unmatched_sends, "send", "left out: no receive matches");
    print_count(losses->unmatched_receives, "receive", "left out: no send matches");
    print_count(losses->unmatched_collectives, "collective call",
                "left out: not all ranks make the same one");
    print_count(losses->guessed, "wildcard receive",
                "given the first message that fits: no status tells which it got");
    print_count(losses->delayed_receives, "receive",
                "completed later than in the program, which would deadlock");
    return losses->unknown_peer || losses->unmatched_sends || losses->unmatched_receives ||
           losses->unmatched_collectives || losses->delayed_receives;
}

/* Serious doubts can change a plan without any loss being counted; the others only explain a loss. */
static void print_doubts(uint32_t doubts, bool has_losses) {
    const uint32_t serious =
        DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_IMPORTED | DUMPI_DOUBT_IN_PLACE;
    const uint32_t explaining = DUMPI_DOUBT_ENDED | DUMPI_DOUBT_NEW_CALLS | DUMPI_DOUBT_EXTERNAL;
    doubts &= serious | (has_losses ? explaining : 0);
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
    enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 16, ALL_TAILS = 32 << 20 };
    size_t block_size = LARGEST_BLOCK;
    while (block_size > SMALLEST_BLOCK && block_size * flat->size > ALL_TAILS)
        block_size /= 2;
    flat->ranks = memory_zeroed(flat->size, sizeof(plan_rank));
    flat->stores = memory_zeroed(team_size(), sizeof(block_store));
    for (unsigned process = 0; process < team_size(); process++) {
        block_store *store = &flat->stores[process];
        store->block_size = block_size;
        if (team_size() > 1)
            scratch_open_shared(&store->file, flat->options.scratch, process, process == team_own_process());
        else
            scratch_open(&store->file, flat->options.scratch);
    }
}

void plan_free(plan *flat) {
    for (uint32_t rank = 0; rank < flat->size; rank++)
        empty_rank(&flat->ranks[rank]);
    for (unsigned process = 0; process < team_size(); process++)
        scratch_close(&flat->stores[process].file);
    free(flat->stores);
    free(flat->ranks);
    free(flat);
}

bool plan_check_scratch(const plan *flat, int error, dumpi_error *err) {
    return !error || message_keep(err, "cannot keep a temporary file in %s: %s", flat->options.scratch,
                                  strerror(error));
}

static bool publish_store(const plan *flat, dumpi_error *err) {
    return plan_check_scratch(flat, scratch_publish(&flat->stores[team_own_process()].file), err);
}

/* ---- The context of a loop over a plan ---- */

typedef struct plan_pass {
    plan *flat;
    const plan_writer *writer; /* NULL in the first pass */
} plan_pass;

static void serialise_pass(serialiser *data, void *context, run_input *in) {
    (void)in;
    plan_pass *pass = context;
    SERIALISE_CONSTANT(data, pass->writer);
    if (data->is_read)
        pass->flat = memory_zeroed(1, sizeof *pass->flat);
    SERIALISE(data, *pass->flat);
    plan_options *options = &pass->flat->options;
    destination_serialise(data, &options->out);
    options->scratch = options->out->hidden;
    if (data->is_read)
        allocate(pass->flat);
}

static void free_pass(void *context) {
    plan_free(((plan_pass *)context)->flat);
}

/* The log of a copy has no store yet. */
static void serialise_rank(serialiser *data, plan_rank *own) {
    step_log steps = data->is_read ? (step_log){0} : own->steps;
    SERIALISE(data, *own);
    step_log_serialise(data, &steps);
    own->steps = steps;
    serialise_text(data, &own->host);
    SERIALISE_ARRAY(data, own->mesh);
}

/* ---- The first pass ---- */

typedef struct translated_rank {
    plan_rank own;
    plan_losses losses;
    unsigned process; /* whose store has its steps */
} translated_rank;

static void translate_one(void *context, loop_piece *piece) {
    const plan *flat = ((const plan_pass *)context)->flat;
    translated_rank *made = piece->result;
    made->process = team_own_process();
    made->own.steps.store = &flat->stores[made->process];
    uint32_t flags = DUMPI_STREAM_FORESEE | (flat->options.is_for_replay ? DUMPI_STREAM_POLLING : 0);
    reader from;
    bool is_read = reader_open_events(&from, piece, piece->in->ranks[piece->index], READ_ALL_TIMES, flags);
    translate_rank(is_read ? &from : NULL, flat, piece->in, &made->own, &made->losses);
    if (is_read)
        reader_close(&from);
    step_log_trim(&made->own.steps);
    publish_store(flat, &piece->error);
}

static void serialise_translated(serialiser *data, void *result) {
    translated_rank *made = result;
    SERIALISE(data, made->losses);
    SERIALISE(data, made->process);
    serialise_rank(data, &made->own);
}

static void free_translated(void *result) {
    empty_rank(&((translated_rank *)result)->own);
}

static void gather_one(void *context, loop_piece *piece) {
    plan *flat = ((plan_pass *)context)->flat;
    translated_rank *made = piece->result;
    made->own.steps.store = &flat->stores[made->process];
    flat->ranks[piece->in->ranks[piece->index]] = made->own;
    made->own = (plan_rank){0};
    flat->losses.unknown_peer += made->losses.unknown_peer;
    flat->losses.unsized += made->losses.unsized;
    flat->losses.oversized += made->losses.oversized;
    flat->losses.too_large_for_int += made->losses.too_large_for_int;
}

static bool translate_each(plan *flat, run_input *in) {
    static const loop translation = {
        sizeof(translated_rank), translate_one,  gather_one,           free_translated,
        sizeof(plan_pass),       serialise_pass, serialise_translated, .release_context = free_pass};
    if (!loop_run((loop_plan){&translation, in, in->rank_count, &(plan_pass){.flat = flat},
                              .is_local = !flat->options.out}))
        return false;
    for (plan_rank *own = flat->ranks; own < flat->ranks + flat->size; own++) {
        if (own->steps.store)
            continue;
        own->steps.store = flat->stores;
        translate_rank(NULL, flat, in, own, &flat->losses);
    }
    return true;
}

/* Only all ranks together can tell whether collectives can stay whole. */
static bool translate_all(plan *flat, run_input *in) {
    bool lacks_ranks = flat->options.collectives == COLLECTIVES_KEEP && in->rank_count < flat->size;
    if (!lacks_ranks && !translate_each(flat, in))
        return false;
    if (!lacks_ranks && !flat->losses.too_large_for_int)
        return true;
    message_say("collectives are expanded: %s", lacks_ranks
                                                    ? "a whole one needs all ranks"
                                                    : "some are too large to count their bytes in an int");
    flat->options.collectives = COLLECTIVES_EXPAND;
    flat->losses = (plan_losses){0};
    for (uint32_t rank = 0; rank < flat->size; rank++)
        empty_rank(&flat->ranks[rank]);
    in->is_quiet = !lacks_ranks;
    return translate_each(flat, in);
}

/* ---- The first two passes ---- */

static bool run_steps(plan *flat) {
    progress_begin("pairing", false);
    bool finished = dry_run_perform(flat);
    dumpi_error err = {0};
    bool is_stored = publish_store(flat, &err);
    for (unsigned process = 0; process < team_size(); process++)
        is_stored &= plan_check_scratch(flat, flat->stores[process].file.error, &err);
    if (!is_stored)
        return !message_fail("%s", err.message);
    print_doubts(flat->doubts, print_losses(&flat->losses) || !finished);
    return finished;
}

plan *plan_make(run_input *in, plan_options options) {
    progress_begin("reading", false);
    if (!survey_atlas(in))
        return NULL;
    uint32_t doubts = dumpi_atlas_doubts(in->atlas, DUMPI_RANK_ANY);
    if (doubts & DUMPI_DOUBT_NO_ARGUMENTS) {
        message_say("nothing can be simulated: %s", dumpi_doubt_text(DUMPI_DOUBT_NO_ARGUMENTS));
        return NULL;
    }
    options.scratch = options.scratch ? options.scratch : options.out->hidden;
    plan *flat = memory_zeroed(1, sizeof *flat);
    uint32_t beyond_last = in->ranks[in->rank_count - 1] + 1;
    *flat = (plan){options, in->about->size > beyond_last ? in->about->size : beyond_last, .doubts = doubts,
                   .matches_by_time =
                       (doubts & (DUMPI_DOUBT_DROPPED | DUMPI_DOUBT_CLOCKS)) == DUMPI_DOUBT_DROPPED};
    allocate(flat);
    if (translate_all(flat, in) && run_steps(flat))
        return flat;
    plan_free(flat);
    return NULL;
}

/* ---- The third ---- */

static void write_one(void *context, loop_piece *piece) {
    const plan_pass *pass = context;
    pass->writer->write(pass->flat, pass->flat->options.out, piece);
    plan_check_scratch(pass->flat, pass->flat->stores->file.error, &piece->error);
}

static void serialise_one(serialiser *data, void *context, size_t rank) {
    plan *flat = ((plan_pass *)context)->flat;
    serialise_rank(data, &flat->ranks[rank]);
    flat->ranks[rank].steps.store = flat->stores;
}

bool plan_write(plan *flat, run_input *in, const plan_writer *writer) {
    static const loop writing = {.work = write_one,
                                 .context_size = sizeof(plan_pass),
                                 serialise_pass,
                                 .serialise_piece = serialise_one,
                                 free_pass};
    progress_begin("writing", false);
    return loop_run((loop_plan){&writing, in, flat->size, .context = &(plan_pass){flat, writer}});
}
