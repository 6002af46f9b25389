#include "analysis/stats/profile_groups.h"

#include "analysis/stats/profile_sums.h"
#include "lib/scope.h"
#include <stdlib.h>

/* A trace that records only entries would nest without end. */
enum { MOST_OPEN_REGIONS = 256 };

/* A region within the regions that hold it: a node of the call tree. Node 0 is the root. A recursive entry
 * makes no node, so that nothing counts twice. */
typedef struct tree_node {
    size_t parent;
    uint64_t key;
    profile_group inside; /* what lies directly in it, until the end adds the rest */
} tree_node;

typedef struct visit {
    uint64_t key;
    size_t outer; /* the node before the entry */
    int64_t start_ns;
} visit;

typedef struct stack {
    size_t node;
    ARRAY_OF(visit) open;
} stack;

/* What one function has polled from one path, in its thread's latest run of failed polls. */
typedef struct polled_scope {
    uint64_t run;
    const dumpi_scope *scope; /* NULL if there were several */
    bool is_several;
} polled_scope;

struct grouping {
    unsigned tables;
    const dumpi_trace *trace;
    table by_axis[PROFILE_AXES]; /* profile_group, by the arguments of group_of() */
    ARRAY_OF(tree_node) tree;
    table children;  /* the position of a node, by its parent and key */
    table stacks;    /* by thread */
    table poll_runs; /* by thread, how many of its runs of failed polls have ended */
    table polled;    /* polled_scope, by thread, label and path */
};

grouping *grouping_begin(unsigned tables, const dumpi_trace *trace) {
    if (!(tables & PROFILE_GROUPS_OF_CALLS))
        return NULL;
    grouping *groups = memory_zeroed(1, sizeof *groups);
    *groups = (grouping){.tables = tables,
                         .trace = trace,
                         .children = TABLE_OF(size_t),
                         .stacks = TABLE_OF(stack),
                         .poll_runs = TABLE_OF(uint64_t),
                         .polled = TABLE_OF(polled_scope)};
    for (size_t axis = 0; axis < PROFILE_AXES; axis++)
        groups->by_axis[axis] = TABLE_OF(profile_group);
    (void)ARRAY_ADD(groups->tree);
    return groups;
}

/* `number` is a region's key; for no scope, it is whether there were several. */
static profile_group *group_of(grouping *groups, profile_axis axis, const dumpi_scope *scope,
                               uint64_t number) {
    return table_at(&groups->by_axis[axis], TABLE_KEY((intptr_t)scope, (int64_t)number));
}

/* A call such as MPI_Waitall belongs to the communicator of its requests. */
static profile_group *comm_of_call(grouping *groups, const dumpi_event *event) {
    size_t count = event->scope ? 0 : event->posted_count + event->completed_count;
    const dumpi_scope *scope = event->scope;
    for (size_t i = 0; i < count; i++) {
        const dumpi_operation *op =
            i < event->posted_count ? event->posted[i] : event->completed[i - event->posted_count];
        if (scope && op->scope && op->scope != scope)
            return group_of(groups, PROFILE_BY_COMM, NULL, true);
        scope = op->scope ? op->scope : scope;
    }
    return group_of(groups, PROFILE_BY_COMM, scope, false);
}

static size_t node_of_thread(const grouping *groups, uint32_t thread) {
    const stack *own = table_find(&groups->stacks, TABLE_KEY(thread));
    return own ? own->node : 0;
}

void grouping_add_call(grouping *groups, const dumpi_event *event, const profile_sums *sums,
                       const profile_counters *counters) {
    const dumpi_call *call = event->call;
    profile_group more = {.sums = *sums, .counters = *counters};
    if (call->depth)
        more.sums.time_ns = more.sums.cpu_ns = 0;
    if (groups->tables & 1U << PROFILE_BY_COMM)
        group_add(comm_of_call(groups, event), &more);
    if (groups->tables & 1U << PROFILE_BY_REGION)
        group_add(&groups->tree.items[node_of_thread(groups, call->thread)].inside, &more);
}

void grouping_follow_polls(grouping *groups, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    if (!(groups->tables & 1U << PROFILE_BY_COMM) || call->signature->label == DUMPI_CALL_Wtime ||
        call->depth)
        return;
    if (!dumpi_call_is_failed_poll(call)) {
        uint64_t *run = table_find(&groups->poll_runs, TABLE_KEY(call->thread));
        if (run)
            ++*run;
    } else if (event->scope) {
        uint64_t run = *(uint64_t *)table_at(&groups->poll_runs, TABLE_KEY(call->thread));
        polled_scope *known =
            table_at(&groups->polled, TABLE_KEY(call->thread, call->signature->label, call->path));
        bool is_several =
            known->run == run && (known->is_several || (known->scope && known->scope != event->scope));
        *known = (polled_scope){run, is_several ? NULL : event->scope, is_several};
    }
}

void grouping_add_folded(grouping *groups, uint32_t thread, const dumpi_fold_part *part,
                         const profile_sums *sums) {
    if (groups->tables & 1U << PROFILE_BY_COMM) {
        const polled_scope *known =
            table_find(&groups->polled, TABLE_KEY(thread, part->signature->label, part->path));
        sums_add(
            &group_of(groups, PROFILE_BY_COMM, known ? known->scope : NULL, known && known->is_several)->sums,
            sums);
    }
    if (groups->tables & 1U << PROFILE_BY_REGION)
        sums_add(&groups->tree.items[node_of_thread(groups, thread)].inside.sums, sums);
}

void grouping_note_posted(grouping *groups, dumpi_operation *op) {
    op->user_number = 1 + (int64_t)node_of_thread(groups, op->posted.thread);
}

void grouping_add_bytes(grouping *groups, const dumpi_operation *op, const profile_sums *sums) {
    if (groups->tables & 1U << PROFILE_BY_COMM)
        sums_add(&group_of(groups, PROFILE_BY_COMM, op->scope, false)->sums, sums);
    if (groups->tables & 1U << PROFILE_BY_REGION)
        sums_add(&groups->tree.items[op->user_number - 1].inside.sums, sums);
}

/* ---- Regions ---- */

/* The position after the innermost open visit with this key, or 0. */
static size_t find_visit(const stack *own, uint64_t key) {
    size_t depth = own->open.count;
    while (depth && own->open.items[depth - 1].key != key)
        depth--;
    return depth;
}

static void enter(grouping *groups, stack *own, uint64_t key, int64_t ns, bool is_selected) {
    if (own->open.count == MOST_OPEN_REGIONS)
        return;
    bool is_recursive = find_visit(own, key);
    *ARRAY_ADD(own->open) = (visit){key, own->node, ns};
    group_of(groups, PROFILE_BY_REGION, NULL, key)->visits += is_selected;
    if (is_recursive)
        return;
    size_t *child = table_at(&groups->children, TABLE_KEY((int64_t)own->node, (int64_t)key));
    if (!*child) {
        *child = groups->tree.count;
        *ARRAY_ADD(groups->tree) = (tree_node){.parent = own->node, .key = key};
    }
    own->node = *child;
}

/* Also ends the inner regions that were left open. */
static void leave_to(grouping *groups, stack *own, size_t depth, int64_t ns) {
    while (own->open.count > depth) {
        visit ended = own->open.items[--own->open.count];
        if (ended.outer != own->node)
            add_to(&group_of(groups, PROFILE_BY_REGION, NULL, ended.key)->total_ns,
                   span_of(ended.start_ns, ns));
        own->node = ended.outer;
    }
}

void grouping_add_region_edge(grouping *groups, const dumpi_call *call, int64_t ns, bool is_selected,
                              const profile_counters *counters) {
    if (!(groups->tables & 1U << PROFILE_BY_REGION) || !(call->present & 1))
        return;
    uint64_t key = (uint64_t)call->args[0].number;
    stack *own = table_at(&groups->stacks, TABLE_KEY(call->thread));
    counters_add(&groups->tree.items[own->node].inside.counters, counters);
    size_t depth = find_visit(own, key);
    if (call->signature->role == DUMPI_ROLE_EXIT && depth)
        leave_to(groups, own, depth - 1, ns);
    if (call->signature->role == DUMPI_ROLE_ENTER && !annotation_of(groups->trace, key))
        enter(groups, own, key, ns, is_selected);
}

static void close_regions(grouping *groups, int64_t end_ns) {
    size_t position = 0;
    for (stack *own; (own = table_next(&groups->stacks, &position));) {
        leave_to(groups, own, 0, end_ns);
        free(own->open.items);
    }
    /* A node comes after its parent. */
    for (size_t i = groups->tree.count; i-- > 1;) {
        tree_node *inner = &groups->tree.items[i];
        group_add(&groups->tree.items[inner->parent].inside, &inner->inside);
        group_add(group_of(groups, PROFILE_BY_REGION, NULL, inner->key), &inner->inside);
        group_free(&inner->inside);
    }
    group_free(&groups->tree.items[0].inside);
}

/* ---- The end ---- */

static char *name_of(const grouping *groups, symbols *known, profile_axis axis, table_key key) {
    const dumpi_scope *scope = (const dumpi_scope *)(intptr_t)key.parts[0];
    uint64_t number = (uint64_t)key.parts[1];
    if (axis == PROFILE_BY_REGION)
        return symbols_region_text(known, groups->trace, number);
    return scope ? scope_text(scope) : memory_copy_text(number ? "(several)" : "(none)");
}

void grouping_end(grouping *groups, profile *part, symbols *known, int64_t end_ns) {
    close_regions(groups, end_ns);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        size_t position = 0;
        for (profile_group *found; (found = table_next(&groups->by_axis[axis], &position));) {
            found->name = name_of(groups, known, axis, table_key_of_value(found));
            if (axis != PROFILE_BY_REGION || found->visits || found->total_ns || found->sums.count)
                group_add(group_like(part, axis, found), found);
            group_free(found);
        }
        table_free(&groups->by_axis[axis]);
    }
    table_free(&part->group_positions);
    free(groups->tree.items);
    table_free(&groups->children);
    table_free(&groups->stacks);
    table_free(&groups->poll_runs);
    table_free(&groups->polled);
    free(groups);
}
