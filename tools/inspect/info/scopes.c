#include "inspect/info/scopes.h"

#include "lib/units.h"
#include <string.h>

enum { MOST_RUNS = 12 };

static bool has_selected_member(const dumpi_scope *scope, const selection *choice) {
    for (unsigned side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < scope->sizes[side]; i++) {
            int32_t world = dumpi_scope_member(scope, side, i);
            if (world == DUMPI_RANK_UNKNOWN || (world >= 0 && selection_has_rank(choice, (uint32_t)world)))
                return true;
        }
    }
    return false;
}

scope_list scopes_list(const dumpi_atlas *atlas, dumpi_kind kind, const run_input *in) {
    scope_list list = {0};
    const dumpi_scope *scope;
    for (size_t id = 0; (scope = dumpi_atlas_scope(atlas, kind, id)); id++)
        if (!scope->is_self && has_selected_member(scope, &in->choice))
            *ARRAY_ADD(list) = scope;
    return list;
}

/* How many members from `first` on are rising world ranks, or alike in being none. */
static uint32_t run_from(const dumpi_scope *scope, unsigned side, uint32_t first) {
    int32_t start = dumpi_scope_member(scope, side, first);
    uint32_t length = 1;
    while (first + length < scope->sizes[side] &&
           dumpi_scope_member(scope, side, first + length) == (start < 0 ? start : start + (int32_t)length))
        length++;
    return length;
}

/* In the order of their ranks in the scope. */
static void print_members(output *out, const dumpi_scope *scope, unsigned side, bool all_members) {
    output_printf(out, "rank%s ", units_plural(scope->sizes[side]));
    for (uint32_t at = 0, runs = 0; at < scope->sizes[side]; runs++) {
        if (runs == MOST_RUNS && !all_members) {
            output_printf(out, " and %s more", units_count(scope->sizes[side] - at).text);
            return;
        }
        int32_t world = dumpi_scope_member(scope, side, at);
        uint32_t length = run_from(scope, side, at);
        output_text(out, at ? "," : "");
        if (world < 0)
            output_printf(out, "(%u %s)", length,
                          world == DUMPI_RANK_EXTERNAL ? "of another job" : "unknown");
        else if (length > 1)
            output_printf(out, "%d-%u", world, (uint32_t)world + length - 1);
        else
            output_signed(out, world);
        at += length;
    }
}

void scopes_print(output *out, const dumpi_scope *scope, bool all_members) {
    bool is_world = scope->kind == DUMPI_KIND_COMM && !scope->id;
    output_unsigned(out, scope->id);
    output_text(out, *scope->name ? " " : "");
    if (*scope->name)
        (is_world ? escape_bytes : escape_quoted)(out, scope->name, strlen(scope->name));
    if (scope->origin)
        output_printf(out, " from %s", scope->origin->name);
    if (scope->parent && scope->parent->is_self)
        output_text(out, " on MPI_COMM_SELF");
    else if (scope->parent)
        output_printf(out, " on comm %u", scope->parent->id);
    if (scope->repeats > 1)
        output_printf(out, ", made %s times", units_count(scope->repeats).text);
    for (unsigned side = 0; side <= !!scope->sizes[1]; side++) {
        output_text(out, side ? " with " : ": ");
        print_members(out, scope, side, all_members);
    }
}

static void write_members(json *to, const char *key, const dumpi_scope *scope, unsigned side) {
    json_open(to, key, '[');
    for (uint32_t i = 0; i < scope->sizes[side]; i++) {
        int32_t world = dumpi_scope_member(scope, side, i);
        json_value(to, NULL);
        if (world >= 0)
            output_signed(to->out, world);
        else
            output_text(to->out, "null");
    }
    json_close(to, ']');
}

void scopes_json(json *to, const char *key, const scope_list *list) {
    json_open(to, key, '[');
    for (size_t i = 0; i < list->count; i++) {
        const dumpi_scope *scope = list->items[i];
        json_open(to, NULL, '{');
        json_unsigned(to, "id", scope->id);
        json_text(to, "name", *scope->name ? scope->name : NULL);
        json_text(to, "origin", scope->origin ? scope->origin->name : NULL);
        if (scope->parent && scope->parent->is_self)
            json_text(to, "parent", "MPI_COMM_SELF");
        else if (scope->parent)
            json_unsigned(to, "parent", scope->parent->id);
        if (scope->repeats)
            json_unsigned(to, "repeats", scope->repeats);
        write_members(to, "members", scope, 0);
        if (scope->sizes[1])
            write_members(to, "remote_members", scope, 1);
        json_close(to, '}');
    }
    json_close(to, ']');
}
