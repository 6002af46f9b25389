#include "simulate/flatten/step_writer.h"

#include <stdlib.h>
/* Times in a foreign file can be anything. Within these bounds no sum or difference of two overflows. */
#define FARTHEST_NS (INT64_C(1) << 60)
#define LARGEST_MESSAGE (UINT64_C(1) << 40)

static int64_t clamp(int64_t value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : value;
}

static int64_t bounded(int64_t ns) {
    return clamp(ns, -FARTHEST_NS, FARTHEST_NS);
}

step_writer step_writer_for(const plan *flat, plan_rank *rank, const run_input *in, plan_losses *losses) {
    const selection *choice = &in->choice;
    int64_t origin = bounded(in->origin_ns);
    return (step_writer){
        .rank = rank,
        .losses = losses,
        .notes_ends = flat->matches_by_time,
        .window.from_ns = choice->from_text ? bounded(origin + bounded(choice->from_ns)) : -FARTHEST_NS,
        .window.to_ns = choice->to_text ? bounded(origin + bounded(choice->to_ns)) : FARTHEST_NS,
        .call = {.kind = STEP_CALL}};
}

/* Calls of several threads, and nested ones, overlap: only time in which no call is under way is computation.
 */
static void advance(step_span *span, int64_t start, int64_t end, bool counts) {
    span->start = start > span->end ? start : span->end;
    span->gap += counts ? span->start - span->end : 0;
    span->end = end > span->start ? end : span->start;
}

static void write_times(step_writer *to, step_kind kind, uint16_t flags) {
    to->call.kind = (uint8_t)kind;
    to->call.flags = flags;
    step_log_append(&to->rank->steps, &to->call);
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        to->call.spans[clock].gap = 0;
    to->call_is_written = true;
}

static void spans_of(const step_writer *to, const dumpi_call *call, step_span spans[CLOCK_COUNT]) {
    spans[CLOCK_WALL] = (step_span){.start = clamp(call->start_ns, to->window.from_ns, to->window.to_ns),
                                    .end = clamp(call->end_ns, to->window.from_ns, to->window.to_ns)};
    spans[CLOCK_CPU] = (step_span){.start = bounded(call->cpu_start_ns), .end = bounded(call->cpu_end_ns)};
}

static uint8_t clocks_of(const dumpi_call *call) {
    return call->mask & (DUMPI_HAS_WALL_TIME | DUMPI_HAS_CPU_TIME);
}

static void begin(step_writer *to, const step_span spans[CLOCK_COUNT], uint8_t clocks, bool is_init) {
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        to->call.spans[clock].end = spans[clock].start;
        advance(&to->call.spans[clock], spans[clock].start, is_init ? spans[clock].end : spans[clock].start,
                false);
    }
    write_times(to, STEP_BEGIN, 0);
    to->rank->clocks = clocks;
    to->rank->begin_ns = to->call.spans[CLOCK_WALL].end;
    to->has_begun = true;
}

static const uint8_t masks[] = {[CLOCK_WALL] = DUMPI_HAS_WALL_TIME, [CLOCK_CPU] = DUMPI_HAS_CPU_TIME};

void step_writer_enter(step_writer *to, const dumpi_call *call) {
    step_span spans[CLOCK_COUNT];
    spans_of(to, call, spans);
    if (!to->has_begun) {
        /* A trace without MPI_Init begins with its first record. */
        bool is_init = call->signature->role == DUMPI_ROLE_INIT;
        begin(to, !is_init && to->computation_clocks == clocks_of(call) ? to->computation : spans,
              clocks_of(call), is_init);
    }
    to->is_outside = bounded(call->start_ns) > to->window.to_ns || bounded(call->end_ns) < to->window.from_ns;
    for (int clock = 0; clock < CLOCK_COUNT; clock++)
        if (call->mask & to->rank->clocks & masks[clock])
            advance(&to->call.spans[clock], spans[clock].start, spans[clock].end,
                    clock == CLOCK_WALL || !to->is_outside);
    to->call.label = call->signature->label;
    to->call_is_written = false;
}

void step_writer_add_computation(step_writer *to, const dumpi_call *call) {
    step_span spans[CLOCK_COUNT];
    spans_of(to, call, spans);
    if (!to->computation_clocks)
        memcpy(to->computation, spans, sizeof spans);
    to->computation_clocks = to->computation_clocks ? to->computation_clocks : clocks_of(call);
    for (int clock = 0; clock < CLOCK_COUNT && bounded(call->start_ns) <= to->window.to_ns; clock++)
        to->computation[clock].end = greater(to->computation[clock].end, spans[clock].end);
}

void step_writer_deduct(step_writer *to, int64_t wall_ns, int64_t cpu_ns) {
    step_span *spans = to->call.spans;
    spans[CLOCK_WALL].gap = span_of(wall_ns, spans[CLOCK_WALL].gap);
    spans[CLOCK_CPU].gap = span_of(cpu_ns, spans[CLOCK_CPU].gap);
}

static void ensure_begun(step_writer *to) {
    if (!to->has_begun)
        write_times(to, STEP_BEGIN, 0);
    to->has_begun = true;
}

uint64_t step_writer_write(step_writer *to, untimed_step *item) {
    ensure_begun(to);
    if (!to->call_is_written && item->kind != STEP_RELEASE)
        write_times(to, STEP_CALL, 0);
    item->flags |= to->is_outside ? STEP_OUTSIDE : 0;
    return step_log_append_untimed(&to->rank->steps, item);
}

static bool has_no_size(const untimed_step *item) {
    return item->kind == STEP_RECEIVE && !(item->flags & STEP_ONE_SIDED);
}

int32_t step_writer_post(step_writer *to, untimed_step item, uint64_t bytes) {
    bool is_wildcard = item.kind == STEP_RECEIVE && item.peer == DUMPI_RANK_ANY;
    bool has_peer = item.peer >= 0 || is_wildcard, is_plausible = bytes <= LARGEST_MESSAGE;
    to->losses->unknown_peer += !has_peer;
    to->losses->oversized += has_peer && !is_plausible;
    if (!has_peer || !is_plausible)
        return NO_SLOT;
    if (item.context == CONTEXT_WORLD && item.tag >= to->rank->own_tags && item.tag < STEP_OWN_TAGS)
        to->rank->own_tags = item.tag + 1;
    to->rank->needs_time_order |=
        is_wildcard || item.tag == DUMPI_TAG_ANY || item.flags & (STEP_ONE_SIDED | STEP_BUFFERED);
    item.bytes = (int64_t)bytes;
    if (has_no_size(&item))
        item.over_ns = STEP_NEVER;
    item.slot = slots_take(&to->pool);
    uint64_t place = step_writer_write(to, &item);
    if (to->notes_ends) {
        ARRAY_REACH(to->by_slot, item.slot);
        to->by_slot.items[item.slot] = (written_step){item, place};
    }
    return (int32_t)item.slot;
}

void step_writer_close(step_writer *to, int32_t slot, step_kind kind, uint16_t flags) {
    if (slot == NO_SLOT)
        return;
    to->rank->needs_time_order |= flags & STEP_CANCELLED || (kind == STEP_RELEASE && !(flags & STEP_HUNG));
    written_step *posted = to->notes_ends ? &to->by_slot.items[slot] : NULL;
    if (posted && has_no_size(&posted->item) && kind == STEP_WAIT && !(flags & STEP_HUNG) &&
        !to->is_outside) {
        posted->item.over_ns = to->call.spans[CLOCK_WALL].end;
        step_log_amend(&to->rank->steps, posted->place, &posted->item);
    }
    step_writer_write(to, &(untimed_step){(uint8_t)kind, flags, .slot = (uint32_t)slot});
    slots_give_back(&to->pool, (uint32_t)slot);
}

/* The last computation gets a call of its own, which takes no time, for the waits that are left. */
void step_writer_finish(step_writer *to, bool ends_early) {
    if (!to->has_begun && to->computation_clocks)
        begin(to, to->computation, to->computation_clocks, false);
    ensure_begun(to);
    const dumpi_signature *ending = dumpi_signature_of(to->call.label);
    bool finalized = !to->call_is_written && (dumpi_is_world_finalize(ending) ||
                                              (ending->role == DUMPI_ROLE_FINALIZE && !ends_early));
    for (int clock = 0; clock < CLOCK_COUNT && !finalized; clock++)
        if (to->computation_clocks & to->rank->clocks & masks[clock])
            advance(&to->call.spans[clock], to->computation[clock].end, to->computation[clock].end, true);
    step last = to->call;
    for (int clock = 0; clock < CLOCK_COUNT; clock++) {
        step_span *span = &to->call.spans[clock];
        span->start = span->end = finalized ? span->start : span->end;
        last.spans[clock] = (step_span){.start = span->end, .end = last.spans[clock].end};
    }
    write_times(to, STEP_CALL, 0);
    to->call = last;
    write_times(to, STEP_END, finalized ? STEP_FINALIZED : 0);
    to->rank->end_ns = last.spans[CLOCK_WALL].start;
    free(to->pool.spare.items);
    free(to->by_slot.items);
}
