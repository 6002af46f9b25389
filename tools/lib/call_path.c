#include "lib/call_path.h"

#include "lib/width.h"

enum { INNER_STEPS = 9, OUTER_STEPS = 3, INDENT = 4 };

#define CALLED_BY "< "
#define CUT_MARK "(cut)"

static void add_places(call_path *path, code_place innermost) {
    for (const code_place *place = &innermost; place; place = place->outer)
        *ARRAY_ADD(path->places) = *place;
}

call_path call_path_of(symbols *known, const dumpi_trace *trace, uint32_t path, uint64_t site) {
    const dumpi_frame *frame = path ? dumpi_trace_path(trace, path) : NULL;
    call_path found = {.is_cut = !frame && site};
    if (found.is_cut)
        add_places(&found, symbols_of_site(known, trace, site));
    for (; frame; frame = frame->caller) {
        add_places(&found, symbols_of_frame(known, trace, frame));
        found.is_cut = frame->flags & DUMPI_FRAME_CUT;
    }
    return found;
}

void call_path_free(call_path *path) {
    free(path->places.items);
    *path = (call_path){0};
}

void call_path_json_list(json *to, const char *key, const call_path *path) {
    json_open(to, key, '[');
    for (size_t i = 0; i < path->places.count; i++)
        symbols_json(to, NULL, &path->places.items[i]);
    json_close(to, ']');
}

void call_path_json(json *to, const call_path *path) {
    if (path->places.count)
        call_path_json_list(to, "path", path);
    if (path->is_cut)
        json_bool(to, "path_cut", true);
}

void call_path_print(output *out, const call_path *path) {
    for (size_t i = 0; i < path->places.count; i++) {
        output_text(out, i ? " " CALLED_BY : "");
        symbols_print(out, &path->places.items[i]);
    }
    if (path->is_cut)
        output_text(out, " " CALLED_BY CUT_MARK);
}

/* ---- Wrapped ---- */

/* An offset in a function that has a name is of little use to people. */
static char *step_text(const code_place *place) {
    if (place->function && !place->file)
        return escape_copy(place->name);
    output text = output_in_memory();
    symbols_print(&text, place);
    return output_release(&text);
}

static bool is_same_place(const code_place *one, const code_place *other) {
    return one->module == other->module && one->offset == other->offset && one->outer == other->outer;
}

static void drop_middle(words *steps) {
    size_t dropped = steps->count - INNER_STEPS - OUTER_STEPS;
    words kept = {0};
    for (size_t i = 0; i < steps->count; i++) {
        if (i == INNER_STEPS)
            words_take(&kept, memory_printf("... %zu more", dropped));
        if (i < INNER_STEPS || i >= INNER_STEPS + dropped)
            words_add(&kept, steps->items[i]);
    }
    words_free(steps);
    *steps = kept;
}

words call_path_steps(const call_path *path, size_t first, bool is_full) {
    words steps = {0};
    if (path->is_cut && path->places.count < 2)
        return steps;
    for (size_t i = first, end; i < path->places.count; i = end) {
        const code_place *place = &path->places.items[i];
        for (end = i + 1; end < path->places.count && is_same_place(place, &path->places.items[end]);)
            end++;
        char *text = step_text(place);
        words_take(&steps, end - i > 1 ? memory_printf("%s x%zu", text, end - i) : memory_copy_text(text));
        free(text);
    }
    if (!is_full && steps.count > INNER_STEPS + OUTER_STEPS + 1)
        drop_middle(&steps);
    if (path->is_cut)
        words_add(&steps, CUT_MARK);
    return steps;
}

void call_path_print_steps(output *out, const char *lead, const words *steps) {
    if (!steps->count)
        return;
    size_t room = width_of_terminal(), used = INDENT + width_of(lead);
    output_printf(out, "%*s%s", INDENT, "", lead);
    for (size_t i = 0; i < steps->count; i++) {
        const char *before = i ? " " CALLED_BY : " ";
        size_t width = strlen(before) + width_of(steps->items[i]);
        if (i && used + width > room) {
            used = INDENT + 1;
            output_printf(out, "\n%*s", (int)used, "");
        }
        output_text(out, before);
        width_fit(out, steps->items[i], room - used - strlen(before));
        used += width;
    }
    output_char(out, '\n');
}
