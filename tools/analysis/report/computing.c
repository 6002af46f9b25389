#include "analysis/report/computing.h"

#include "analysis/code/rank_samples.h"
#include "analysis/stats/path_sums.h"
#include <dumpi/samples.h>

static computing *node_at(computings *nodes, size_t node) {
    while (nodes->count <= node)
        (void)ARRAY_ADD(*nodes);
    return &nodes->items[node];
}

static void add_computing(computing *sum, computing more) {
    add_to(&sum->held_ns, more.held_ns);
    add_to(&sum->ended_ns, more.ended_ns);
    sum->longest = moment_longer(sum->longest, more.longest);
}

/* ---- One rank ---- */

/* The longest of the stretches that end on one path, and the samples in them all. */
typedef struct approach {
    uint32_t node, holder;
    int64_t ns, sampled_ns;
} approach;

typedef struct rank_computing {
    call_tree_source *from;
    computings nodes;
    table approaches; /* by path */
} rank_computing;

/* A node comes after its caller. */
static uint32_t shared_node(const call_tree *tree, uint32_t one, uint32_t other) {
    while (one != other) {
        uint32_t *inner = one > other ? &one : &other;
        *inner = tree->nodes.items[*inner].caller;
    }
    return one;
}

/* The innermost of that name on the way to `node`, or CALL_TREE_ROOT. */
static uint32_t node_named(const call_tree *tree, uint32_t node, const char *name) {
    for (; name && node >= CALL_TREE_FIRST_NAMED; node = tree->nodes.items[node].caller)
        if (strcmp(call_tree_name(tree, node), name) == 0)
            return node;
    return CALL_TREE_ROOT;
}

static uint32_t caller_number(const dumpi_frame *frame) {
    return frame->caller ? frame->caller->number : 0;
}

/* Where the paths of a stretch part, or CALL_TREE_ROOT. A frame comes after its caller too. */
static uint32_t fork_of(call_tree_source *from, const stretch *one) {
    const dumpi_frame *after = one->after.path ? dumpi_trace_path(from->trace, one->after.path) : NULL,
                      *before = one->before.path ? dumpi_trace_path(from->trace, one->before.path) : NULL;
    if (!after || !before)
        return CALL_TREE_ROOT;
    (void)call_tree_add(from, one->after.path, 0);
    while (caller_number(after) != caller_number(before)) {
        const dumpi_frame **inner = caller_number(after) > caller_number(before) ? &after : &before;
        *inner = (*inner)->caller;
    }
    return shared_node(from->tree, from->nodes.items[after->number], from->nodes.items[before->number]);
}

/* Judging wrappers is slow, so a sliver of the time goes by its frames alone. */
static uint32_t holder_of(call_tree_source *from, const stretch *one, uint32_t node, bool is_sliver) {
    uint32_t holder =
        is_sliver ? fork_of(from, one)
                  : node_named(from->tree, node, stretch_name_of(from->known, from->trace, one).holder.name);
    return holder >= CALL_TREE_FIRST_NAMED ? holder : node;
}

static void add_stretches(rank_computing *own, const stretches *code) {
    int64_t all_ns = 0;
    for (size_t i = 0; i < code->all.count; i++)
        add_to(&all_ns, stretch_gap_ns(&code->all.items[i]));
    for (size_t i = 0; i < code->all.count; i++) {
        const stretch *one = &code->all.items[i];
        int64_t ns = stretch_gap_ns(one);
        if (ns <= 0)
            continue;
        uint32_t node = call_tree_add(own->from, one->before.path, one->before.site),
                 holder = holder_of(own->from, one, node, ns < all_ns / 100);
        add_to(&node_at(&own->nodes, node)->ended_ns, ns);
        add_computing(node_at(&own->nodes, holder), (computing){ns, 0, one->longest_gap});
        approach *longest = table_at(&own->approaches, TABLE_KEY(one->before.path));
        if (ns > longest->ns)
            *longest = (approach){node, holder, ns, 0};
    }
}

/* Moves time from each holder to the functions that were sampled there, but no more than it has. */
static void add_samples(rank_computing *own, const rank_samples *samples) {
    call_tree *tree = own->from->tree;
    for (size_t i = 0; i < samples->paths.count; i++) {
        const sampled_path *part = &samples->paths.items[i];
        add_to(&((approach *)table_at(&own->approaches, TABLE_KEY(part->path)))->sampled_ns, part->ns);
    }
    for (size_t i = 0; i < samples->paths.count; i++) {
        const sampled_path *part = &samples->paths.items[i];
        const approach *way = table_at(&own->approaches, TABLE_KEY(part->path));
        if (!way->ns)
            continue;
        const char *name = samples->functions.items[part->function].place.name;
        uint32_t node = node_named(tree, way->node, name);
        node = node ? node : call_tree_callee(tree, way->holder, name);
        int64_t ns = prorated(part->ns, way->ns, way->sampled_ns);
        add_to(&node_at(&own->nodes, node)->held_ns, ns);
        own->nodes.items[way->holder].held_ns = span_of(ns, own->nodes.items[way->holder].held_ns);
    }
}

/* The profile's table of functions reports any damage. */
static void read_samples(rank_computing *own, const dumpi_run *run, const stretches *code) {
    dumpi_trace *trace;
    if (dumpi_run_open_rank(run, code->rank, DUMPI_VIEW_TRUE, &trace, NULL) != DUMPI_OK)
        return;
    rank_samples samples;
    dumpi_error err;
    if (rank_samples_read(&samples, own->from->known, trace, code->window, &err) == DUMPI_OK)
        add_samples(own, &samples);
    rank_samples_free(&samples);
    dumpi_trace_close(trace);
}

/* Returns a `computing` for each node of the rank's tree. */
static void *read_rank(const void *context, const path_sums *sums, call_tree_source *from) {
    rank_computing own = {from, .approaches = TABLE_OF(approach)};
    add_stretches(&own, sums->code);
    if (own.nodes.count && dumpi_trace_is_sampled(from->trace))
        read_samples(&own, ((const computing_tree *)context)->run, sums->code);
    table_free(&own.approaches);
    (void)node_at(&own.nodes, from->tree->nodes.count);
    return own.nodes.items;
}

/* ---- The run ---- */

uint32_t *computing_merge(computing_tree *all, const call_tree *part) {
    uint32_t *nodes = call_tree_merge(&all->tree, part);
    (void)node_at(&all->nodes, all->tree.nodes.count);
    return nodes;
}

static void gather_rank(void *context, const profile *part, bool is_first) {
    computing_tree *all = context;
    if (is_first)
        computing_free(all);
    uint32_t *nodes = computing_merge(all, &part->tree);
    for (size_t i = 0; i < part->tree.nodes.count; i++)
        add_computing(&all->nodes.items[nodes[i]], ((const computing *)part->observed)[i]);
    free(nodes);
}

profile_observer computing_observer(computing_tree *all) {
    return (profile_observer){all, read_rank, gather_rank};
}

void computing_free(computing_tree *all) {
    call_tree_free(&all->tree);
    free(all->nodes.items);
    all->nodes = (computings){0};
}
