#include "analysis/iterations/repeats.h"

#include "lib/symbols.h"
#include <limits.h>

enum { TRIAL_ARRIVALS = 6 };

static uint32_t add_node(repeats *all, uint32_t parent) {
    uint32_t depth = all->nodes.count ? all->nodes.items[parent].depth + 1 : 0;
    *ARRAY_ADD(all->nodes) = (repeat_node){.parent = parent, .depth = depth};
    return (uint32_t)all->nodes.count - 1;
}

static uint32_t number_of(const dumpi_frame *frame) {
    return frame ? frame->number : 0;
}

/* The lines of a frame and of the calls by which it was inlined, or 0. It gives up on a file that seems to
 * have none. */
static int64_t lines_of(symbols *known, table *failed, const dumpi_trace *trace, const dumpi_frame *frame) {
    enum { MOST_FAILURES = 8 };
    const dumpi_code_address *address = dumpi_trace_code_address(trace, frame->site);
    int *failures = table_at(failed, TABLE_KEY(address ? (intptr_t)address->file : 0));
    if (*failures >= MOST_FAILURES)
        return 0;
    code_place innermost = symbols_of_frame(known, trace, frame);
    *failures = innermost.line ? INT_MIN : *failures + 1;
    uint64_t hash = 0;
    for (const code_place *place = &innermost; place && innermost.line; place = place->outer)
        hash = (hash + (uint64_t)place->line) * UINT64_C(0x9e3779b97f4a7c15);
    return (int64_t)hash;
}

/* For each frame, the first that stands for the same call in the source. A compiler copies a call into both
 * branches of an `if` before it, or out of a loop, and each copy would count only some iterations. Lines are
 * looked up only where a function calls another from several places. */
static uint32_t *originals_of(const dumpi_trace *trace, uint32_t count) {
    uint32_t *originals = memory_zeroed((size_t)count + 1, sizeof *originals);
    uint64_t *callees = memory_zeroed((size_t)count + 1, sizeof *callees);
    for (uint32_t number = 1; number <= count; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        if (frame && frame->caller)
            callees[frame->caller->number] = frame->function;
    }
    table firsts = TABLE_OF(uint32_t), by_line = TABLE_OF(uint32_t), failed = TABLE_OF(int);
    symbols known = {0};
    for (uint32_t number = 1; number <= count; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        originals[number] = number;
        if (!frame)
            continue;
        table_key key =
            TABLE_KEY(originals[number_of(frame->caller)], (int64_t)(callees[number] * 3 + frame->function));
        uint32_t *first = table_at(&firsts, key);
        if (!*first) {
            *first = number;
            continue;
        }
        key.parts[2] = lines_of(&known, &failed, trace, frame);
        if (!key.parts[2])
            continue;
        uint32_t *same = table_at(&by_line, key);
        if (!*same)
            *same = lines_of(&known, &failed, trace, dumpi_trace_frame(trace, *first)) == key.parts[2]
                        ? *first
                        : number;
        originals[number] = *same;
    }
    symbols_free(&known);
    table_free(&firsts);
    table_free(&by_line);
    table_free(&failed);
    free(callees);
    return originals;
}

typedef struct frame_use {
    uint32_t caller, callees;
    uint32_t node, call_node;
    bool ends_path;
} frame_use;

/* A frame with one callee is entered just when that is, and needs no node. */
void repeats_begin(repeats *all, const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    *all = (repeats){.of_path = memory_zeroed((size_t)about->path_count + 1, sizeof(uint32_t)),
                     .path_count = about->path_count,
                     .others = TABLE_OF(uint32_t)};
    add_node(all, 0);
    uint32_t *originals = originals_of(trace, about->frame_count);
    frame_use *frames = memory_zeroed((size_t)about->frame_count + 1, sizeof *frames);
    for (uint32_t path = 1; path <= about->path_count; path++)
        frames[originals[number_of(dumpi_trace_path(trace, path))]].ends_path = true;
    for (uint32_t number = about->frame_count; number; number--) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        frame_use *use = &frames[number];
        use->caller = frame ? originals[number_of(frame->caller)] : 0;
        use->callees += use->ends_path;
        frames[use->caller].callees += use->callees > 0;
    }
    for (frame_use *use = frames + 1; use <= frames + about->frame_count; use++) {
        use->node = use->callees > 1 ? add_node(all, frames[use->caller].node) : frames[use->caller].node;
        use->call_node = use->ends_path ? add_node(all, use->node) : 0;
    }
    for (uint32_t path = 1; path <= about->path_count; path++)
        all->of_path[path] = frames[originals[number_of(dumpi_trace_path(trace, path))]].call_node;
    free(originals);
    free(frames);
}

/* `at` is the node of its path, or 0. */
NOT_INLINED static uint32_t node_of_call(repeats *all, uint32_t at, const dumpi_call *call) {
    if (at && !all->nodes.items[at].signature)
        return at;
    uint32_t *node =
        table_at(&all->others, TABLE_KEY(at, at ? 0 : (int64_t)call->site, call->signature->label));
    if (!*node)
        *node = add_node(all, all->nodes.items[at].parent);
    return *node;
}

NOT_INLINED static void meet(repeats *all, uint32_t at, const dumpi_call *call) {
    repeat_node *nodes = all->nodes.items, *own = &nodes[at];
    uint32_t other = all->current;
    own->last_from = other;
    own->path = call->path;
    own->site = call->site;
    own->signature = call->signature;
    while (at != other) {
        if (nodes[at].depth >= nodes[other].depth)
            at = nodes[at].parent;
        else
            other = nodes[other].parent;
    }
    own->last_shared = at;
}

COLD static void add_again(repeats *all, uint32_t at) {
    uint32_t added = add_node(all, at);
    repeat_node *own = &all->nodes.items[at], *again = &all->nodes.items[added];
    own->again = added;
    again->arrivals = laps_copy(&own->arrivals);
    again->path = own->path;
    again->site = own->site;
    again->signature = own->signature;
}

/* Most places deep in a program are entered once whenever their parent is, whose laps then serve as well. */
NOT_INLINED static void end_trial(const repeats *all, repeat_node *node) {
    enum { DEEPEST_ALWAYS_KEPT = 3 };
    uint64_t outer = all->nodes.items[node->parent].arrivals.count; /* with this arrival or without */
    if (node->depth > DEEPEST_ALWAYS_KEPT && !node->again && outer - TRIAL_ARRIVALS <= 1)
        laps_stop(&node->arrivals);
}

void repeats_add(repeats *all, const dumpi_call *call, int64_t gap_ns, int64_t work_ns) {
    uint32_t at = call->path <= all->path_count ? all->of_path[call->path] : 0;
    if (UNLIKELY(all->nodes.items[at].signature != call->signature))
        at = node_of_call(all, at, call);
    lap_clock *now = &all->clock;
    now->ns = difference(call->start_ns, gap_ns);
    now->gap_ns = gap_ns;
    add_to(&now->work_ns, work_ns);
    now->calls++;
    if (UNLIKELY(at == all->current && !all->nodes.items[at].again))
        add_again(all, at);
    repeat_node *nodes = all->nodes.items, *own = &nodes[at];
    nodes[all->current].gap_after_ns = gap_ns;
    own->end_ns = call->end_ns;
    if (own->again)
        laps_arrive(&nodes[own->again].arrivals, now);
    if (at == all->current)
        return;
    if (UNLIKELY(own->last_from != all->current || !own->signature))
        meet(all, at, call);
    all->current = at;
    for (uint32_t shared = own->last_shared; at != shared; at = nodes[at].parent) {
        if (UNLIKELY(nodes[at].arrivals.count == TRIAL_ARRIVALS))
            end_trial(all, &nodes[at]);
        laps_arrive(&nodes[at].arrivals, now);
    }
}

void repeats_free(repeats *all) {
    for (size_t i = 0; i < all->nodes.count; i++)
        laps_free(&all->nodes.items[i].arrivals);
    free(all->nodes.items);
    free(all->of_path);
    table_free(&all->others);
    *all = (repeats){0};
}

bool repeats_holds(const repeats *all, const repeat_node *outer, const repeat_node *inner) {
    if (inner->depth <= outer->depth)
        return false;
    while (inner->depth > outer->depth)
        inner = &all->nodes.items[inner->parent];
    return inner == outer;
}
