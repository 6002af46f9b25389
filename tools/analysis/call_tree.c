#include "analysis/call_tree.h"

static void begin(call_tree *tree) {
    if (tree->nodes.count)
        return;
    *tree = (call_tree){.name_numbers = TABLE_OF(uint32_t), .callees = TABLE_OF(uint32_t)};
    while (tree->nodes.count < CALL_TREE_FIRST_NAMED)
        ARRAY_ADD(tree->nodes)->caller = CALL_TREE_ROOT;
}

static uint32_t number_of(call_tree *tree, const char *name) {
    uint32_t *from_one = table_at(&tree->name_numbers, table_key_of_text(name));
    if (!*from_one) {
        words_add(&tree->names, name);
        *from_one = (uint32_t)tree->names.count;
    }
    return *from_one - 1;
}

static uint32_t callee_of(call_tree *tree, uint32_t caller, uint32_t name) {
    uint32_t *node = table_at(&tree->callees, TABLE_KEY(caller, name));
    if (!*node) {
        *node = (uint32_t)tree->nodes.count;
        *ARRAY_ADD(tree->nodes) = (call_node){caller, name};
    }
    return *node;
}

uint32_t call_tree_callee(call_tree *tree, uint32_t caller, const char *name) {
    return callee_of(tree, caller, number_of(tree, name));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as functions are inlined
static uint32_t add_place(call_tree *tree, uint32_t caller, const code_place *place) {
    caller = place->outer ? add_place(tree, caller, place->outer) : caller;
    return call_tree_callee(tree, caller, place->name);
}

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds a path's depth
static uint32_t add_frame(call_tree_source *from, const dumpi_frame *frame) {
    while (from->nodes.count <= frame->number)
        (void)ARRAY_ADD(from->nodes);
    if (!from->nodes.items[frame->number]) {
        uint32_t caller = frame->caller                    ? add_frame(from, frame->caller)
                          : frame->flags & DUMPI_FRAME_CUT ? CALL_TREE_CUT
                                                           : CALL_TREE_ROOT;
        code_place place = symbols_of_frame(from->known, from->trace, frame);
        from->nodes.items[frame->number] = add_place(from->tree, caller, &place);
    }
    return from->nodes.items[frame->number];
}

uint32_t call_tree_add(call_tree_source *from, uint32_t path, uint64_t site) {
    begin(from->tree);
    const dumpi_frame *frame = path ? dumpi_trace_path(from->trace, path) : NULL;
    if (frame)
        return add_frame(from, frame);
    if (!site)
        return CALL_TREE_CUT;
    code_place place = symbols_of_site(from->known, from->trace, site);
    return add_place(from->tree, CALL_TREE_CUT, &place);
}

static void free_tables(call_tree *tree) {
    table_free(&tree->name_numbers);
    table_free(&tree->callees);
}

void call_tree_end(call_tree_source *from) {
    free(from->nodes.items);
    free_tables(from->tree);
}

uint32_t *call_tree_merge(call_tree *whole, const call_tree *part) {
    begin(whole);
    uint32_t *names = memory_zeroed(part->names.count + 1, sizeof *names),
             *nodes = memory_zeroed(part->nodes.count + 1, sizeof *nodes);
    for (size_t i = 0; i < part->names.count; i++)
        names[i] = number_of(whole, part->names.items[i]);
    for (uint32_t i = 0; i < part->nodes.count; i++) {
        call_node node = part->nodes.items[i];
        nodes[i] = i < CALL_TREE_FIRST_NAMED ? i : callee_of(whole, nodes[node.caller], names[node.name]);
    }
    free(names);
    return nodes;
}

void call_tree_serialise(serialiser *data, call_tree *tree) {
    SERIALISE_ARRAY(data, tree->nodes);
    serialise_words(data, &tree->names);
}

void call_tree_free(call_tree *tree) {
    free(tree->nodes.items);
    words_free(&tree->names);
    free_tables(tree);
    *tree = (call_tree){0};
}

bool call_tree_is_cut(const call_tree *tree, uint32_t node) {
    while (node >= CALL_TREE_FIRST_NAMED)
        node = tree->nodes.items[node].caller;
    return node == CALL_TREE_CUT;
}

void call_tree_json(json *to, const char *key, const call_tree *tree, uint32_t node) {
    ARRAY_OF(uint32_t) outwards = {0};
    for (; node >= CALL_TREE_FIRST_NAMED; node = tree->nodes.items[node].caller)
        *ARRAY_ADD(outwards) = node;
    json_open(to, key, '[');
    while (outwards.count)
        json_text(to, NULL, call_tree_name(tree, outwards.items[--outwards.count]));
    json_close(to, ']');
    free(outwards.items);
}
