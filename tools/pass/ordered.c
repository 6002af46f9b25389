#include "pass/ordered.h"

#include "lib/message.h"
#include "lib/words.h"
#include "pass/joiner.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { WAITING_BYTES_PER_JOB = 8 << 20, MOST_WAITING_BYTES = 192 << 20 };

typedef struct ordered_work {
    const ordered_plan *plan;
    joiner *joined;
    atomic_bool has_stopped;
} ordered_work;

typedef struct outcome {
    ordered_piece piece;
    words messages;
    bool has_succeeded;
} outcome;

static void *work(void *context, size_t index, parallel_turn *turn) {
    ordered_work *all = context;
    const ordered_plan *plan = all->plan;
    if (all->has_stopped)
        return NULL;
    outcome *own = memory_zeroed(1, sizeof *own);
    own->piece =
        (ordered_piece){.index = index, .turn = turn, .result = memory_zeroed(1, plan->result_size + 1)};
    if (all->joined)
        own->piece.out = joiner_begin_part(all->joined, index);
    message_hold(&own->messages);
    own->has_succeeded = plan->work(plan->context, &own->piece);
    message_hold(NULL);
    if (all->joined)
        joiner_end_part(&own->piece.out);
    return own;
}

static bool conclude(const ordered_plan *plan, outcome *own) {
    for (size_t i = 0; i < own->messages.count; i++)
        message_say("%s", own->messages.items[i]);
    return own->has_succeeded && !own->piece.out.error &&
           (!plan->gather || plan->gather(plan->context, own->piece.result));
}

static void gather(void *context, size_t index, void *result) {
    (void)index;
    ordered_work *all = context;
    outcome *own = result;
    if (!own)
        return;
    if (all->joined)
        joiner_finish_part(&own->piece.out);
    if (!all->has_stopped && !conclude(all->plan, own)) {
        all->has_stopped = true;
        if (all->joined)
            joiner_cancel(all->joined);
    }
    if (all->plan->release)
        all->plan->release(own->piece.result);
    words_free(&own->messages);
    free(own->piece.result);
    free(own);
}

bool ordered_run(const ordered_plan *plan) {
    size_t budget = parallel_threads() * WAITING_BYTES_PER_JOB;
    ordered_work all = {.plan = plan};
    if (plan->out)
        all.joined =
            joiner_new(plan->out, budget < MOST_WAITING_BYTES ? budget : MOST_WAITING_BYTES, plan->overflow);
    parallel_run(&(parallel_plan){
        .in = plan->in, .count = plan->count, .context = &all, .work = work, .gather = gather});
    if (all.joined)
        joiner_free(all.joined);
    return !all.has_stopped;
}
