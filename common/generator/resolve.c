/* Turns the calls as written into complete, checked descriptions. */
#include "model.h"

#include <stdlib.h>
#include <string.h>

static call *call_named(schema *all, const char *name, const line *asked_at) {
    for (int i = 0; i < all->call_count; i++)
        if (same(all->calls[i].name, name))
            return &all->calls[i];
    fail(asked_at, "unknown call '%s'", name);
}

static void add_implied_param(const schema *all, call *described, const char *text) {
    const line *at = described->source;
    call_add_param(described, param_parse(all, line_split(at->path, at->number, text)));
}

static bool is_variant(const call *described) {
    return call_has(described, "nonblocking") || call_has(described, "persistent") ||
           call_has(described, "nostatus");
}

static void inherit(call *described, const call *model) {
    if (described->param_count > 0)
        fail(described->source, "a call that is like another has no parameters of its own");
    described->model = model;
    described->role = line_option(described->source, "role", model->role);
    described->wire_order = model->wire_order;
    for (int i = 0; i < model->param_count; i++)
        if (!is_variant(described) || !kind_is(model->params[i].kind, "status"))
            call_add_param(described, model->params[i]);
    if (is_variant(described))
        described->base_label = model->base_label;
}

static void resolve_call(schema *all, call *described, int depth) { // NOLINT(misc-no-recursion)
    if (described->resolved)
        return;
    if (depth > MAX_PARAMS)
        fail(described->source, "'%s' is like itself", described->name);
    described->base_label = described->label;
    const char *like = line_option(described->source, "like", NULL);
    if (like) {
        call *model = call_named(all, like, described->source);
        resolve_call(all, model, depth + 1);
        inherit(described, model);
    }
    described->pattern =
        line_option(described->source, "pattern", described->model ? described->model->pattern : "none");
    const char *base = line_option(described->source, "base", NULL);
    if (base)
        described->base_label = call_named(all, base, described->source)->label;
    if (call_has(described, "persistent") && call_has(described, "collective"))
        add_implied_param(all, described, "in info info");
    if (call_has(described, "nonblocking") || call_has(described, "persistent"))
        add_implied_param(all, described,
                          same(described->role, "io") && call_is_classic(described)
                              ? "out request request text=MPIO_Request"
                              : "out request request");
    described->resolved = true;
}

static void add_large_form(schema *all, const call *plain) {
    if (all->call_count == MAX_CALLS)
        fail(plain->source, "more than %d calls", MAX_CALLS);
    call *large = &all->calls[all->call_count++];
    *large = *plain;
    large->name = text_of("%s_c", plain->name);
    large->label += LARGE_LABEL;
    large->large = true;
}

static void add_slot(call *described, const param *recorded, slot_use use) {
    if (described->slot_count == MAX_PARAMS)
        fail(described->source, "more than %d recorded values", MAX_PARAMS);
    described->slots[described->slot_count++] = (slot){recorded, use};
}

static void lay_out_slots(call *described) {
    for (int i = 0; i < described->param_count; i++) {
        const param *next = &described->params[i];
        if (line_option(next->source, "or", NULL))
            add_slot(described, next, SLOT_SPECIAL);
        if (next->kind)
            add_slot(described, next, SLOT_VALUE);
        if (next->direction == DIRECTION_INOUT)
            add_slot(described, next, SLOT_AFTER);
    }
}

static bool is_large_name(const char *name) {
    return same(strrchr(name, '_'), "_c");
}

static void check_call(schema *all, const call *described, const call *previous) {
    int plain_label = described->label - (is_large_name(described->name) ? LARGE_LABEL : 0);
    if (plain_label < 0 || plain_label >= LARGE_LABEL || plain_label == TOTAL_LABEL ||
        plain_label == END_LABEL)
        fail(described->source,
             "id %d is not free; a new call takes one from %d to %d, and its _c form that plus %d",
             described->label, FIRST_NEW_LABEL, LARGE_LABEL - 1, LARGE_LABEL);
    if (call_named(all, described->name, described->source) != described)
        fail(described->source, "%s is defined twice", described->name);
    for (int i = 0; i < described->slot_count; i++) {
        const param *recorded = described->slots[i].param;
        if (described->slots[i].use == SLOT_VALUE && call_slot_named(described, recorded->name) != i)
            fail(recorded->source, "%s has two parameters called '%s'", described->name, recorded->name);
    }
    if (previous && previous->label == described->label)
        fail(described->source, "%s and %s have the same id", previous->name, described->name);
    const char *poll = line_option(described->source, "poll", NULL);
    if (poll && call_slot_named(described, poll) < 0)
        fail(described->source, "poll=%s names no parameter", poll);
    for (int i = 1; described->wire_order && i < described->wire_order->word_count; i++)
        if (call_slot_named(described, described->wire_order->words[i]) < 0)
            fail(described->wire_order, "'%s' names no parameter", described->wire_order->words[i]);
}

static int by_label(const void *one, const void *other) {
    return (*(const call *const *)one)->label - (*(const call *const *)other)->label;
}

void schema_resolve(schema *all) {
    int written = all->call_count;
    for (int i = 0; i < written; i++)
        resolve_call(all, &all->calls[i], 0);
    for (int i = 0; i < written; i++)
        if (call_has(&all->calls[i], "big"))
            add_large_form(all, &all->calls[i]);
    for (int i = 0; i < all->call_count; i++) {
        lay_out_slots(&all->calls[i]);
        all->by_label[i] = &all->calls[i];
    }
    qsort((void *)all->by_label, (size_t)all->call_count, sizeof(const call *), by_label);
    for (int i = 0; i < all->call_count; i++)
        check_call(all, all->by_label[i], i ? all->by_label[i - 1] : NULL);
}
