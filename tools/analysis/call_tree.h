/* Call paths by the names of their functions, so that those of different ranks and runs can be merged. A node
 * stands for the path that leads to it, and comes after its caller. Start from {0}. */
#ifndef DUMPI_ANALYSIS_CALL_TREE_H
#define DUMPI_ANALYSIS_CALL_TREE_H

#include "lib/serialiser.h"
#include "lib/symbols.h"

/* The nodes with no name. Whole paths begin below the first. Cut ones begin below the second, which is also
 * the node of a call that has no path. */
enum { CALL_TREE_ROOT, CALL_TREE_CUT, CALL_TREE_FIRST_NAMED };

typedef struct call_node {
    uint32_t caller; /* a node */
    uint32_t name;   /* an index of `names` */
} call_node;

typedef struct call_tree {
    ARRAY_OF(call_node) nodes;
    words names; /* not escaped */
    table name_numbers, callees;
} call_tree;

/* Adds the paths of one trace. Start from {tree, known, trace}. */
typedef struct call_tree_source {
    call_tree *tree;
    symbols *known;
    const dumpi_trace *trace;
    ARRAY_OF(uint32_t) nodes; /* by frame; 0 until it has been named */
} call_tree_source;

/* The node for the members `path` and `site` of a call. */
uint32_t call_tree_add(call_tree_source *from, uint32_t path, uint64_t site);
/* The node for a function of that name below `caller`, which call_tree_add() has given. */
uint32_t call_tree_callee(call_tree *tree, uint32_t caller, const char *name);
/* After this the tree can be read, serialised and merged into another, but takes no more. */
void call_tree_end(call_tree_source *from);

/* Returns the node in `whole` for each of `part`; the caller frees that. */
uint32_t *call_tree_merge(call_tree *whole, const call_tree *part);
/* The nodes and names, after the struct itself. */
void call_tree_serialise(serialiser *data, call_tree *tree);
void call_tree_free(call_tree *tree);

static inline const char *call_tree_name(const call_tree *tree, uint32_t node) {
    return tree->names.items[tree->nodes.items[node].name];
}

bool call_tree_is_cut(const call_tree *tree, uint32_t node);
/* The names on the way to a node, the outermost first. */
void call_tree_json(json *to, const char *key, const call_tree *tree, uint32_t node);

#endif
