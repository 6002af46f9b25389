#include "simulate/flatten/translate.h"

#include "lib/fold_slice.h"
#include "lib/scope.h"
#include "lib/table.h"
#include "simulate/flatten/algorithm.h"
#include "simulate/flatten/step_writer.h"
#include <stdlib.h>

/* What is left to write of a collective or epoch. Others need only their slots, in `user_number`.
 */
typedef struct expansion {
    untimed_step model; /* the flags, context and tag of its messages */
    round_messages messages;
    size_t next_message;
    ARRAY_OF(int32_t) posted;

    ARRAY_OF(untimed_step) whole; /* instead, if it is not expanded */
    struct expansion *next;       /* among those that are whole and not yet written */
} expansion;

typedef struct translation {
    step_writer to;
    plan_collectives collectives;
    table setups; /* by persistent request: the number of the collective that made it */
    table fences; /* by window: how many there have been */
    table hung;   /* the requests that a call never came back from waiting for */
    expansion *first_whole, *last_whole;
    uint32_t thread;
    bool has_thread;
    int64_t polled_ns; /* in failed polls, since the last series of them ended */
} translation;

enum { TAG_EXPOSED, TAG_ACCESSED };

static expansion *new_expansion(dumpi_operation *operation, uint16_t flags, message_class kind, int64_t tag) {
    expansion *expanded = memory_zeroed(1, sizeof *expanded);
    expanded->model = (untimed_step){.flags = flags,
                                     .context = step_context(scope_number(operation), kind),
                                     .tag = (int32_t)(tag & INT32_MAX)};
    return operation->user = expanded;
}

/* ---- Rounds of messages ---- */

static void post_round(translation *self, expansion *expanded, bool blocks) {
    for (bool is_first = true, is_last = false; !is_last && expanded->next_message < expanded->messages.count;
         is_first = false) {
        round_message next = expanded->messages.items[expanded->next_message++];
        untimed_step item = expanded->model;
        is_last = next.ends_round;
        item.kind = next.direction == DUMPI_OUTWARD ? STEP_SEND : STEP_RECEIVE;
        item.flags |= blocks && is_first && is_last ? STEP_BLOCKING : 0;
        item.peer = next.peer < 0 ? DUMPI_RANK_UNKNOWN : next.peer;
        *ARRAY_ADD(expanded->posted) = step_writer_post(&self->to, item, next.bytes);
    }
}

static void finish_rounds(translation *self, expansion *expanded, step_kind closing, uint16_t flags) {
    for (;;) {
        for (size_t i = 0; i < expanded->posted.count; i++)
            step_writer_close(&self->to, expanded->posted.items[i], closing, flags);
        expanded->posted.count = 0;
        if (expanded->next_message == expanded->messages.count)
            return;
        post_round(self, expanded, true);
    }
}

/* ---- Collectives that stay whole ---- */

/* What a call without vectors takes as its count. */
static int64_t block_size(const dumpi_operation *operation) {
    int64_t sent = operation->sent_bytes, received = operation->received_bytes;
    switch (operation->origin->pattern) {
    case DUMPI_PATTERN_GATHER:
    case DUMPI_PATTERN_ALLGATHER:
        return sent;
    case DUMPI_PATTERN_SCATTER:
        return received;
    case DUMPI_PATTERN_ALLTOALL:
        return sent / operation->scope->sizes[0];
    default:
        return greater(sent, received);
    }
}

static void add_blocks(expansion *expanded, const dumpi_operation *operation, dumpi_direction direction) {
    uint32_t size = operation->scope->sizes[0];
    for (size_t i = 0, count = dumpi_operation_share_count(operation, direction); i < count; i++) {
        dumpi_share share = dumpi_operation_share(operation, direction, i);
        int32_t index = share.peer + (direction == DUMPI_INWARD ? (int32_t)size : 0);
        if (share.bytes && (uint32_t)share.peer < size)
            *ARRAY_ADD(expanded->whole) =
                (untimed_step){.kind = STEP_BLOCK, .peer = index, .bytes = share.bytes};
    }
}

static void queue_whole(translation *self, expansion *expanded, const dumpi_operation *operation) {
    const dumpi_signature *call = operation->origin;
    bool varied = has_vector(call) || call->pattern == DUMPI_PATTERN_REDUCE_SCATTER;
    *ARRAY_ADD(expanded->whole) = (untimed_step){.kind = STEP_WHOLE,
                                                 .flags = varied ? STEP_VARIED : 0,
                                                 .slot = call->pattern,
                                                 .peer = operation->peer,
                                                 .tag = expanded->model.tag,
                                                 .bytes = block_size(operation)};
    self->to.losses->too_large_for_int +=
        varied ? operation->sent_bytes > INT32_MAX || operation->received_bytes > INT32_MAX
               : block_size(operation) > INT32_MAX;
    if (varied) {
        add_blocks(expanded, operation, DUMPI_OUTWARD);
        add_blocks(expanded, operation, DUMPI_INWARD);
    }
    *(self->first_whole ? &self->last_whole->next : &self->first_whole) = expanded;
    self->last_whole = expanded;
}

/* Ranks may complete nonblocking collectives in any order, but they all start them in one. */
static void write_wholes_through(translation *self, const expansion *last) {
    while (last->whole.count) {
        expansion *expanded = self->first_whole;
        for (size_t i = 0; i < expanded->whole.count; i++)
            step_writer_write(&self->to, &expanded->whole.items[i]);
        expanded->whole.count = 0;
        self->first_whole = expanded->next;
    }
}

/* ---- Posting ---- */

static bool has_known_ranks(translation *self, const dumpi_operation *operation) {
    const dumpi_scope *scope = operation->scope;
    bool known = scope && operation->side < 2 &&
                 (uint32_t)operation->scope_rank < scope->sizes[operation->side] &&
                 (operation->peer != DUMPI_RANK_UNKNOWN || operation->kind != DUMPI_OPERATION_COLLECTIVE);
    self->to.losses->unknown_peer += !known;
    return known;
}

static void post_message(translation *self, dumpi_operation *operation, bool blocks) {
    bool sends = operation->kind == DUMPI_OPERATION_SEND;
    uint16_t mode = operation->origin ? operation->origin->flags : 0;
    if (operation->outcome == DUMPI_OUTCOME_CANCELLED || !has_known_ranks(self, operation))
        return;
    bool any_source = operation->flags & DUMPI_OPERATION_ANY_SOURCE && operation->peer != DUMPI_RANK_EXTERNAL;
    message_class kind = mode & DUMPI_SIGNATURE_PARTITIONED ? CLASS_PARTITIONED : CLASS_POINT;
    untimed_step item = {.kind = sends ? STEP_SEND : STEP_RECEIVE,
                         .peer = any_source && operation->peer < 0 ? DUMPI_RANK_ANY : operation->peer,
                         .tag = operation->tag >= 0 ? operation->tag
                                : sends             ? 0
                                                    : DUMPI_TAG_ANY,
                         .context = step_context(scope_number(operation), kind)};
    item.flags |= blocks ? STEP_BLOCKING : 0;
    item.flags |= mode & DUMPI_SIGNATURE_SYNCHRONOUS ? STEP_SYNCHRONOUS : 0;
    item.flags |= mode & DUMPI_SIGNATURE_BUFFERED ? STEP_BUFFERED : 0;
    operation->user_number =
        1 + step_writer_post(&self->to, item, sends ? (uint64_t)operation->sent_bytes : 0);
}

static int64_t *fence_count(translation *self, const dumpi_operation *operation) {
    return table_at(&self->fences, TABLE_KEY(scope_number(operation)));
}

static void post_collective(translation *self, dumpi_operation *operation, bool blocks) {
    const dumpi_signature *call = operation->origin;
    bool is_fence = call->pattern == DUMPI_PATTERN_FENCE;
    if (operation->flags & DUMPI_OPERATION_SETUP) {
        *(int64_t *)table_at(&self->setups, TABLE_KEY(operation->request)) = operation->sequence;
        return;
    }
    if (!(moves_data_among_all(call) || is_fence) || self->collectives == COLLECTIVES_DROP ||
        !has_known_ranks(self, operation))
        return;
    message_class kind = is_fence ? CLASS_FENCE : CLASS_COLLECTIVE;
    int64_t tag = operation->sequence;
    if (call->flags & DUMPI_SIGNATURE_NONBLOCKING)
        kind = CLASS_NONBLOCKING;
    if (call->flags & DUMPI_SIGNATURE_PERSISTENT) {
        const int64_t *setup = table_find(&self->setups, TABLE_KEY(operation->request));
        kind = CLASS_PERSISTENT;
        tag = setup ? *setup : 0;
    }
    expansion *expanded = new_expansion(operation, STEP_COLLECTIVE, kind, tag);
    /* Ranks may start persistent collectives in different orders, so those cannot become blocking ones. */
    if (self->collectives == COLLECTIVES_KEEP && call->role == DUMPI_ROLE_COLLECTIVE &&
        operation->scope->id == 0 && kind != CLASS_PERSISTENT) {
        queue_whole(self, expanded, operation);
        return;
    }
    algorithm_expand(operation, &expanded->messages);
    if (!blocks)
        post_round(self, expanded, false);
}

/* An epoch may hold millions, so the slots of the two directions are the halves of `user_number`. */
static void post_transfer(translation *self, dumpi_operation *operation) {
    if (operation->peer == operation->rank || !has_known_ranks(self, operation))
        return;
    untimed_step item = {.flags = STEP_ONE_SIDED,
                         .peer = operation->peer < 0 ? DUMPI_RANK_UNKNOWN : operation->peer,
                         .context = step_context(scope_number(operation), CLASS_TRANSFER),
                         .tag = (int32_t)(*fence_count(self, operation) & INT32_MAX)};
    for (int is_inward = 0; is_inward < 2; is_inward++) {
        int64_t bytes = is_inward ? operation->received_bytes : operation->sent_bytes;
        item.kind = is_inward ? STEP_RECEIVE : STEP_SEND;
        if (bytes)
            operation->user_number |= (int64_t)(1 + step_writer_post(&self->to, item, (uint64_t)bytes))
                                      << 32 * is_inward;
    }
}

/* A target tells its origins that its window is open, and they tell it when they are done. */
static void post_epoch(translation *self, dumpi_operation *operation) {
    dumpi_pattern pattern = operation->origin->pattern;
    if (pattern < DUMPI_PATTERN_ACCESS || pattern > DUMPI_PATTERN_EXPOSE_END ||
        !has_known_ranks(self, operation))
        return;
    bool opens = pattern == DUMPI_PATTERN_ACCESS || pattern == DUMPI_PATTERN_EXPOSE;
    bool is_origin = pattern == DUMPI_PATTERN_ACCESS || pattern == DUMPI_PATTERN_ACCESS_END;
    dumpi_direction group = is_origin ? DUMPI_OUTWARD : DUMPI_INWARD;
    expansion *expanded = new_expansion(operation, STEP_COLLECTIVE | (opens == is_origin ? 0 : STEP_BUFFERED),
                                        CLASS_EPOCH, opens ? TAG_EXPOSED : TAG_ACCESSED);
    for (size_t i = 0, count = dumpi_operation_share_count(operation, group); i < count; i++) {
        int32_t peer = dumpi_operation_share(operation, group, i).peer;
        if (peer != operation->rank)
            *ARRAY_ADD(expanded->messages) =
                (round_message){opens == is_origin ? DUMPI_INWARD : DUMPI_OUTWARD, .peer = peer};
    }
}

static void post(translation *self, dumpi_operation *operation, bool blocks) {
    self->to.losses->unsized += operation->flags & DUMPI_OPERATION_SIZE_UNKNOWN &&
                                operation->kind != DUMPI_OPERATION_RECEIVE &&
                                operation->kind != DUMPI_OPERATION_IO;
    if (operation->kind == DUMPI_OPERATION_SEND || operation->kind == DUMPI_OPERATION_RECEIVE)
        post_message(self, operation, blocks);
    else if (operation->kind == DUMPI_OPERATION_COLLECTIVE && operation->origin)
        post_collective(self, operation, blocks);
    else if (operation->kind == DUMPI_OPERATION_TRANSFER)
        post_transfer(self, operation);
    else if (operation->kind == DUMPI_OPERATION_EPOCH && operation->origin)
        post_epoch(self, operation);
}

/* ---- Completing ---- */

static void sync_window(translation *self, const dumpi_operation *operation) {
    const dumpi_signature *call = operation->origin;
    if (!call || !operation->scope || operation->scope->kind != DUMPI_KIND_WIN)
        return;
    bool is_fence = call->pattern == DUMPI_PATTERN_FENCE, is_last = call->role == DUMPI_ROLE_DESTRUCTOR;
    if (is_fence || is_last || call->pattern == DUMPI_PATTERN_EXPOSE_END)
        step_writer_write(&self->to,
                          &(untimed_step){.kind = STEP_WINDOW_SYNC,
                                          .context = step_context(scope_number(operation), CLASS_TRANSFER),
                                          .tag = is_fence
                                                     ? (int32_t)(++*fence_count(self, operation) & INT32_MAX)
                                                     : INT32_MAX});
    if (is_last)
        table_remove(&self->fences, TABLE_KEY(scope_number(operation)));
}

static bool is_hung(const translation *self, const dumpi_operation *operation) {
    if (operation->request)
        return table_find(&self->hung, TABLE_KEY(operation->request));
    return operation->kind != DUMPI_OPERATION_TRANSFER;
}

static void complete(translation *self, dumpi_operation *operation) {
    /* It was posted before the trace begins, but its send may well be in the trace. */
    if (operation->flags & DUMPI_OPERATION_INHERITED && operation->kind == DUMPI_OPERATION_RECEIVE)
        post_message(self, operation, false);
    bool is_pending = operation->outcome == DUMPI_OUTCOME_PENDING;
    bool awaited = is_pending ? is_hung(self, operation) : operation->outcome != DUMPI_OUTCOME_FREED;
    step_kind closing = awaited ? STEP_WAIT : STEP_RELEASE;
    uint16_t flags = is_pending ? STEP_HUNG : 0;
    /* With no status, the size is not known either. */
    const uint32_t unsure = DUMPI_OPERATION_CANCEL_ASKED | DUMPI_OPERATION_AT_MOST;
    flags |= (operation->flags & unsure) == unsure ? STEP_CANCELLED : 0;
    step_writer_close(&self->to, (int32_t)operation->user_number - 1, closing, flags);
    step_writer_close(&self->to, (int32_t)(operation->user_number >> 32) - 1, closing, flags);
    expansion *expanded = operation->user;
    if (expanded) {
        /* The later rounds of a nonblocking collective may have run at any time before its wait. */
        if (!is_pending && operation->request)
            flags = STEP_MOVABLE;
        write_wholes_through(self, expanded);
        finish_rounds(self, expanded, closing, flags);
        free(expanded->messages.items);
        free(expanded->posted.items);
        free(expanded->whole.items);
        free(expanded);
    }
    sync_window(self, operation);
}

/* A fence or the end of an epoch tells others that the transfers are over, so those go first. */
static void complete_all(translation *self, const dumpi_event *event) {
    for (int transfers = 1; transfers >= 0; transfers--)
        for (size_t i = 0; i < event->completed_count; i++)
            if ((event->completed[i]->kind == DUMPI_OPERATION_TRANSFER) == transfers)
                complete(self, event->completed[i]);
}

/* Work that a network does not change. */
static bool is_computation(const dumpi_signature *call) {
    return call->role == DUMPI_ROLE_LOCAL || call->role == DUMPI_ROLE_IO || is_region_edge(call);
}

/* A call that polls, or waits for any of several requests, needs none of them in particular. */
static void note_hang(translation *self, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    const dumpi_value *given = dumpi_call_arg_of_kind(call, DUMPI_KIND_REQUEST, 0);
    if (signature->role != DUMPI_ROLE_COMPLETION || signature->flags & DUMPI_SIGNATURE_POLL || !given)
        return;
    bool is_list = signature->params[given - call->args].shape == DUMPI_SHAPE_VECTOR;
    for (unsigned i = 0; i < signature->param_count; i++)
        if (signature->params[i].kind == DUMPI_KIND_INDEX && given->number > 1)
            return;
    for (int64_t i = 0; i < (is_list ? given->number : 1); i++)
        (void)table_at(&self->hung, TABLE_KEY(is_list ? given->numbers[i] : given->number));
}

/* How long a rank idles between polls depends on the network, and so do the local calls in that loop. */
static void take_polling(translation *self, const dumpi_polling *polling) {
    polling_sums between = polling_within(self->to.window, polling);
    int64_t idle_ns = between.all_ns - between.doubtful_ns;
    int64_t inside_ns =
        part_within_window(self->to.window, polling->inside_ns, polling->start_ns, polling->end_ns);
    int64_t local_ns = idle_ns > between.doubtful_ns ? span_of(self->polled_ns, inside_ns) : 0;
    add_to(&self->to.rank->doubtful_ns, between.doubtful_ns);
    self->polled_ns = 0;
    step_writer_deduct(&self->to, idle_ns + local_ns,
                       prorated(polling->cpu_ns, idle_ns, between_polls(polling)) + local_ns);
}

/* Its polls count as one that takes no time at its end, and their time is taken off the computation before
 * that. */
static void take_fold(translation *self, const dumpi_call *end) {
    fold_slice slice;
    fold_slice_of(end, self->to.window, NULL, &slice);
    dumpi_call poll = {.mask = end->mask,
                       .start_ns = end->start_ns,
                       .end_ns = end->start_ns,
                       .cpu_start_ns = end->cpu_start_ns,
                       .cpu_end_ns = end->cpu_start_ns};
    int64_t polled_ns = 0, cpu_ns = 0;
    for (const dumpi_fold_part *part = slice.parts; part < slice.parts + slice.fold.part_count; part++) {
        if (is_computation(part->signature))
            continue;
        poll.signature = part->signature;
        polled_ns += part->time_ns;
        cpu_ns += part->cpu_ns;
    }
    if (!poll.signature)
        return;
    step_writer_enter(&self->to, &poll);
    /* The writer has taken all of the fold's CPU time, or none if its end is not selected. */
    cpu_ns += (self->to.is_outside ? 0 : end->fold->cpu_span_ns) - slice.fold.cpu_span_ns;
    step_writer_deduct(&self->to, polled_ns, cpu_ns);
    add_to(&self->polled_ns, polled_ns);
}

static void take_call(translation *self, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (call->fold)
        take_fold(self, call);
    if (!is_computation(call->signature)) {
        step_writer_enter(&self->to, call);
        self->to.rank->threaded |= self->has_thread && call->thread != self->thread;
        self->thread = call->thread;
        self->has_thread = true;
        self->polled_ns += event->is_polling ? span_within(self->to.window, call->start_ns, call->end_ns) : 0;
    } else {
        step_writer_add_computation(&self->to, call);
    }
    if (event->paused_ns)
        add_to(&self->to.rank->paused_ns,
               span_within(self->to.window, difference(call->start_ns, event->paused_ns), call->start_ns));
    if (call->flags & DUMPI_IS_UNFINISHED)
        note_hang(self, call);
}

static void post_all(translation *self, const dumpi_event *event) {
    for (size_t i = 0; i < event->posted_count; i++) {
        const dumpi_call_mark *end = &event->posted[i]->completed;
        post(self, event->posted[i],
             event->posted_count == 1 && end->signature && end->number == event->number);
    }
}

static void describe_rank(plan_rank *rank, const dumpi_event *end) {
    const dumpi_trace_info *about = dumpi_trace_describe(end->trace);
    rank->lacks_calls = end->doubts & (DUMPI_DOUBT_FILTERED | DUMPI_DOUBT_DAMAGED);
    rank->present = true;
    rank->lacks_start = about->flags & DUMPI_TRACE_START_DROPPED;
    for (size_t i = 0; i < about->clock_sample_count; i++)
        if (about->clock_samples[i].error_ns > rank->clock_error_ns &&
            about->clock_samples[i].error_ns < INT32_MAX)
            rank->clock_error_ns = about->clock_samples[i].error_ns;
    rank->host = memory_copy_text(about->host);
    for (size_t i = 0; i < 2 * about->mesh_dimensions; i++)
        *ARRAY_ADD(rank->mesh) = i < about->mesh_dimensions ? about->mesh_coordinates[i]
                                                            : about->mesh_size[i - about->mesh_dimensions];
}

void translate_rank(reader *from, const plan *flat, const run_input *in, plan_rank *rank,
                    plan_losses *losses) {
    translation self = {.to = step_writer_for(flat, rank, in, losses),
                        .collectives = flat->options.collectives,
                        .setups = TABLE_OF(int64_t),
                        .fences = TABLE_OF(int64_t),
                        .hung = TABLE_OF(char)};
    if (from && flat->options.is_for_replay)
        rank->cpu = cpu_use_begin(from->trace);
    for (const dumpi_event *event; from && (event = reader_next_event(from));) {
        if (flat->options.is_for_replay)
            cpu_use_add(&rank->cpu, event, self.to.window);
        if (event->kind == DUMPI_EVENT_CALL)
            take_call(&self, event);
        else if (event->kind == DUMPI_EVENT_END)
            describe_rank(rank, event);
        if (event->polling)
            take_polling(&self, event->polling);
        post_all(&self, event);
        complete_all(&self, event);
    }
    step_writer_finish(&self.to,
                       from && dumpi_atlas_doubts(in->atlas, (int32_t)from->rank) & DUMPI_DOUBT_ENDED);
    table_free(&self.setups);
    table_free(&self.fences);
    table_free(&self.hung);
}
