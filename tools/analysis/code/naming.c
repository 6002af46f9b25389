#include "analysis/code/naming.h"

#include "analysis/code/wrappers.h"
#include "lib/path.h"

/* ---- Two paths ---- */

/* The places of a path, the outermost first. */
typedef struct levels {
    ARRAY_OF(path_level) all;
    size_t own_count; /* without the wrappers at its end */
} levels;

// NOLINTNEXTLINE(misc-no-recursion): as deep as functions are inlined
static void add_place(levels *path, const code_place *place, const dumpi_frame *frame) {
    if (place->outer)
        add_place(path, place->outer, frame);
    *ARRAY_ADD(path->all) = (path_level){*place, frame};
}

// NOLINTNEXTLINE(misc-no-recursion): the reader bounds a path's depth
static void add_frame(levels *path, symbols *known, const dumpi_trace *trace, const dumpi_frame *frame) {
    if (frame->caller)
        add_frame(path, known, trace, frame->caller);
    code_place place = symbols_of_frame(known, trace, frame);
    add_place(path, &place, frame);
}

static levels levels_of(symbols *known, const dumpi_trace *trace, call_point point) {
    levels path = {0};
    const dumpi_frame *frame = point.path ? dumpi_trace_path(trace, point.path) : NULL;
    if (frame) {
        add_frame(&path, known, trace, frame);
    } else if (point.site) {
        code_place place = symbols_of_site(known, trace, point.site);
        add_place(&path, &place, NULL);
    }
    path.own_count = path.all.count;
    while (path.own_count > 1 && is_thin_wrapper(known, trace, &path.all.items[path.own_count - 1]))
        path.own_count--;
    return path;
}

static bool is_same_function(const code_place *one, const code_place *other) {
    return strcmp(one->label, other->label) == 0;
}

/* For two places in one function. */
static int compare_places(const code_place *one, const code_place *other) {
    return one->file && other->file ? COMPARE(one->line, other->line) : COMPARE(one->offset, other->offset);
}

/* How many functions are under way at both calls. */
static size_t shared_depth(const levels *after, const levels *before) {
    size_t depth = 0;
    for (; depth < after->all.count && depth < before->all.count; depth++) {
        const code_place *one = &after->all.items[depth].place, *other = &before->all.items[depth].place;
        if (!is_same_function(one, other))
            break;
        if (compare_places(one, other))
            return depth + 1;
    }
    return depth;
}

static call_place place_of(const levels *path, size_t least_depth, call_point point) {
    size_t depth = path->own_count > least_depth ? path->own_count : least_depth;
    if (!depth)
        return (call_place){0};
    return (call_place){call_point_signature(point), path->all.items[depth - 1].place,
                        depth < path->all.count && path->all.items[depth].place.function
                            ? path->all.items[depth].place.name
                            : NULL};
}

/* The paths of a loop do not tell which of their functions has it. One that only communicates is unlikely to.
 */
static size_t depth_of_loop(const levels *before, size_t depth) {
    depth = depth < before->own_count ? depth : before->own_count;
    while (depth > 1 && is_named_for_communicating(&before->all.items[depth - 1].place))
        depth--;
    return depth;
}

/* A function that ends with a call jumps to it, and so is missing from that path. The instruction that has
 * called the function then seems to call MPI. */
static bool ends_in_tail_call(const levels *after, const levels *before, size_t depth) {
    if (!depth || before->own_count != depth || after->own_count <= depth)
        return false;
    const dumpi_frame *first = after->all.items[depth - 1].frame,
                      *second = before->all.items[depth - 1].frame;
    return first && second && first->site == second->site;
}

static stretch_name name_between(symbols *known, const dumpi_trace *trace, call_point from, call_point to,
                                 bool is_spin) {
    levels after = levels_of(known, trace, from), before = levels_of(known, trace, to);
    /* A function that watches the clock for several callers only does their waiting. */
    if (is_spin && before.own_count > 1 && before.own_count == before.all.count &&
        has_several_callers(known, trace, &before.all.items[before.own_count - 1]))
        after.own_count = --before.own_count;
    size_t depth = shared_depth(&after, &before);
    stretch_name name = {.is_tail_call = ends_in_tail_call(&after, &before, depth)};
    if (depth && !name.is_tail_call) {
        const code_place *first = &after.all.items[depth - 1].place,
                         *second = &before.all.items[depth - 1].place;
        int order = compare_places(first, second);
        /* One line may make several calls, as a macro does. */
        name.is_loop =
            (order || from.label == to.label ? order : COMPARE(first->offset, second->offset)) >= 0;
    }
    if (name.is_loop) {
        depth = depth_of_loop(&before, depth);
        name.caller = depth > 1 ? before.all.items[depth - 2].place.name : NULL;
    }
    if (before.all.count) {
        name.after = place_of(&after, depth, from);
        name.before = place_of(&before, depth, to);
        name.holder = depth ? before.all.items[depth - 1].place : name.before.place;
    }
    if (name.is_tail_call)
        name.holder = after.all.items[depth].place;
    free(after.all.items);
    free(before.all.items);
    return name;
}

stretch_name stretch_name_of(symbols *known, const dumpi_trace *trace, const stretch *one) {
    return name_between(known, trace, one->after, one->before, one->is_spin);
}

stretch_name stretch_name_of_call(symbols *known, const dumpi_trace *trace, call_point point) {
    return name_between(known, trace, (call_point){0}, point, false);
}

static bool is_same_call(const call_place *one, const call_place *other) {
    return one->signature && other->signature && is_same_function(&one->place, &other->place) &&
           !compare_places(&one->place, &other->place);
}

bool stretch_name_is_local(const stretch_name *name) {
    return name->after.signature && is_same_function(&name->after.place, &name->holder) &&
           (name->is_tail_call || is_same_function(&name->before.place, &name->holder));
}

bool stretch_names_overlap(const stretch_name *one, const stretch_name *other) {
    return is_same_function(&one->holder, &other->holder) &&
           (is_same_call(&one->after, &other->after) || is_same_call(&one->before, &other->before));
}

static bool reads_alike(const call_place *one, const call_place *other) {
    return one->signature && one->signature == other->signature &&
           is_same_function(&one->place, &other->place) && one->place.line == other->place.line;
}

bool stretch_names_read_alike(const stretch_name *one, const stretch_name *other) {
    return reads_alike(&one->after, &other->after) && reads_alike(&one->before, &other->before);
}

stretch_name stretch_name_between(const call_place *after, const call_place *before) {
    if (!after->signature || !before->signature || !is_same_function(&after->place, &before->place) ||
        (after->place.file && compare_places(&after->place, &before->place) >= 0))
        return (stretch_name){0};
    return (stretch_name){before->place, *after, .before = *before};
}

/* ---- Words ---- */

void function_print(output *out, const code_place *place) {
    output_printf(out, "%s%s", place->name, place->function ? "()" : "");
}

static void print_position(output *out, const call_place *call) {
    if (call->place.file)
        output_printf(out, "%s:%d", path_base(call->place.file), call->place.line);
    else
        output_text(out, call->signature->name);
}

static void print_end(output *out, const call_place *call, const code_place *holder) {
    print_position(out, call);
    if (is_same_function(&call->place, holder))
        return;
    output_text(out, " in ");
    function_print(out, &call->place);
}

void stretch_name_print(output *out, const stretch_name *name) {
    if (!name->after.signature) {
        output_text(out, "on the way to ");
        print_position(out, &name->before);
        output_text(out, " in ");
        function_print(out, &name->holder);
        return;
    }
    output_text(out, "in ");
    function_print(out, &name->holder);
    if (name->is_tail_call) {
        output_text(out, ", between ");
        print_end(out, &name->after, &name->holder);
        output_printf(out, " and the %s at its end", name->before.signature->name);
        return;
    }
    if (name->caller)
        output_printf(out, " or its caller %s()", name->caller);
    if (!name->is_loop && !name->before.place.file && name->after.signature == name->before.signature &&
        is_same_function(&name->after.place, &name->before.place)) {
        output_text(out, ", between two calls of ");
        print_end(out, &name->before, &name->holder);
        return;
    }
    if (name->before.place.file && name->after.signature != name->before.signature &&
        is_same_call(&name->after, &name->before)) {
        output_printf(out, ", between %s and %s%s at ", name->after.signature->name,
                      name->is_loop ? "the next " : "", name->before.signature->name);
        print_end(out, &name->before, &name->holder);
        return;
    }
    bool is_one_call = name->is_loop && is_same_call(&name->after, &name->before);
    output_text(out, is_one_call ? ", between one pass of " : ", between ");
    print_end(out, &name->after, &name->holder);
    output_text(out, name->is_loop ? " and the next" : " and");
    if (is_one_call)
        return;
    output_char(out, ' ');
    print_end(out, &name->before, &name->holder);
}

void call_place_print(output *out, const call_place *call) {
    output_text(out, "in ");
    function_print(out, &call->place);
    if (call->place.file) {
        output_text(out, ", at ");
        print_position(out, call);
    }
    if (call->through)
        output_printf(out, ", through %s()", call->through);
}

char *call_place_text(const call_place *call) {
    if (!call->signature)
        return NULL;
    output text = output_in_memory();
    symbols_print(&text, &call->place);
    return output_release(&text);
}

static void text_or_null(json *to, const char *key, const char *text) {
    if (text)
        json_text(to, key, text);
    else
        json_null(to, key);
}

static void call_place_json(json *to, const char *key, const call_place *call) {
    char *text = call->place.label ? call_place_text(call) : NULL;
    text_or_null(to, key, text ? text : call->signature ? call->signature->name : NULL);
    free(text);
}

void stretch_name_json(json *to, const stretch_name *name, const char *sampled) {
    json_open(to, "code", '{');
    text_or_null(to, "function", name->holder.name);
    call_place_json(to, "after", &name->after);
    call_place_json(to, "before", &name->before);
    text_or_null(to, "sampled", sampled);
    json_close(to, '}');
}

finding_spot stretch_name_spot(const stretch_name *name, moment worst) {
    return (finding_spot){NULL,
                          worst,
                          {name->after.place.file, name->after.place.line},
                          {name->before.place.file, name->before.place.line}};
}
