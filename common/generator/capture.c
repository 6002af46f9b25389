/* Emits the statements of a wrapper that record one value. They use the wrapper's `self`, `args` and
 * `present`, and the functions in wrappers/calls. */
#include "emit.h"

#include <string.h>

const char *expression_in_c(const call *described, const line *where, const char *expression) {
    const char *done = "";
    for (const char *at; (at = strchr(expression, '@'));) {
        const char *end = at + 1;
        while (is_identifier_char(*end))
            end++;
        const char *name = text_of("%.*s", (int)(end - at - 1), at + 1);
        int index = call_slot_named(described, name);
        if (index < 0)
            fail(where, "@%s names no recorded parameter", name);
        done = text_of("%s%.*sRECORDED(%d)", done, (int)(at - expression), expression, index);
        expression = end;
    }
    return text_of("%s%s", done, expression);
}

static const char *length_in_c(const call *described, const param *source) {
    if (!source->length)
        return "UNTIL_NULL";
    bool names_param = call_slot_named(described, source->length) >= 0;
    return expression_in_c(described, source->source,
                           names_param ? text_of("@%s", source->length) : source->length);
}

/* "f(a)" from the schema becomes "f(LEADING, a)". */
static const char *via_call(const call *described, const param *source, const char *leading) {
    const char *via = expression_in_c(described, source->source, line_option(source->source, "via", ""));
    const char *open = strchr(via, '(');
    if (!open)
        fail(source->source, "'%s' needs via=FUNCTION(...)", source->name);
    return text_of("%.*s(%s%s%s", (int)(open - via), via, leading, open[1] == ')' ? "" : ", ", open + 1);
}

/* The recorded value of the first or last scalar input of a kind, or `otherwise`. */
static const char *input_of_kind(const call *described, const char *kind_name, bool last,
                                 const char *otherwise) {
    const char *found = NULL;
    for (int i = 0; i < described->slot_count; i++) {
        const slot *value = &described->slots[i];
        if (value->use == SLOT_VALUE && kind_is(value->param->kind, kind_name) && !slot_is_output(value) &&
            param_is_scalar(value->param) && (last || !found))
            found = text_of("(present & 1u << %d ? args[%d].number : %s)", i, i, otherwise);
    }
    return found ? found : otherwise;
}

static const char *status_kind_of(const call *described) {
    if (same(described->role, "receive"))
        return "MESSAGE";
    if (same(described->role, "sendrecv"))
        return "EXCHANGE";
    /* A generalized request's status, like a file's, holds a size but no source or tag. */
    bool transfers = same(described->role, "io") || described->params[0].direction == DIRECTION_CALLBACK;
    return transfers ? "TRANSFER" : "NOTHING";
}

static const char *new_request(const call *described, const param *source) {
    bool receives = same(described->role, "receive") || same(described->role, "sendrecv");
    const char *peer = "DUMPI_VALUE_UNDEFINED";
    if (call_slot_named(described, "message") >= 0)
        peer = text_of("matched_source(%s)", input_of_kind(described, "message", false, "0"));
    peer = input_of_kind(described, "root", false, peer);
    peer = input_of_kind(described, receives ? "source" : "dest", false, peer);
    return text_of("request_new(self, %s, (request_facts){DUMPI_CALL_%s, STATUS_OF_%s, %s,\n"
                   "            (int32_t)%s, (int32_t)%s, (int32_t)%s, (int32_t)%s, .count = %s})",
                   source->name, described->name, status_kind_of(described),
                   call_has(described, "persistent") ? "true" : "false", peer,
                   input_of_kind(described, "tag", receives, "0"),
                   input_of_kind(described, "comm", false, "0"),
                   input_of_kind(described, "datatype", receives, "0"),
                   input_of_kind(described, "count", receives, "0"));
}

/* The number that stands for the C value `native`. */
static const char *number_of(const call *described, const param *source, const char *native) {
    const kind *stored = source->kind->stored;
    const char *kind_name = text_of("DUMPI_KIND_%s", upper_case(stored->name));
    if (line_has(source->kind->source, "opaque"))
        return text_of("(int64_t)HANDLE(%s)", native);
    if (kind_is(stored, "request"))
        return new_request(described, source);
    if (!kind_is_object(stored))
        return text_of("native_%s(%s%s)", stored->name, line_has(stored->source, "choice") ? "(int)" : "",
                       native);
    if (source->direction == DIRECTION_FREE)
        return text_of("object_dying(self, %s, HANDLE(%s))", kind_name, native);
    if (source->direction != DIRECTION_OUT)
        return text_of("object_%s(self, %s, HANDLE(%s))", param_is_scalar(source) ? "id" : "listed",
                       kind_name, native);
    if (line_option(source->source, "via", NULL))
        return via_call(described, source, text_of("self, %s", native));
    bool shared = line_has(source->source, "shared") || line_has(stored->source, "counted");
    return text_of("object_returned(self, %s, HANDLE(%s), %s)", kind_name, native, shared ? "true" : "false");
}

/* The constants of or=, as a chain of ?: that picks one, or as tests that the pointer is none of them. */
static const char *for_specials(const mpi_names *mpi, const param *source, bool as_choice) {
    char *names = text_of("%s", line_option(source->source, "or", ""));
    const char *text = "";
    for (const char *name; (name = strsep(&names, ",")) && *name;) {
        if (!mpi_declares(mpi, name))
            continue;
        text = as_choice ? text_of("%s(const void *)%s == (const void *)%s ? POINTER_%s : ", text,
                                   source->name, name, name)
                         : text_of("%s && (const void *)%s != (const void *)%s", text, source->name, name);
    }
    return text;
}

static void emit_store(int index, const char *number) {
    emit("        args[%d].number = %s;\n        present |= 1u << %d;\n", index, number, index);
}

static void emit_vector(const call *described, const param *source, int index) {
    bool triples = same(source->shape, "TRIPLES");
    const char *element = text_of(triples ? "%s[i / 3][i %% 3]" : "%s[i]", source->name);
    emit("        int64_t *numbers = capture_vector(self, &args[%d], %s, %s%s);\n", index, source->name,
         triples ? "3 * " : "", length_in_c(described, source));
    emit("        for (int64_t i = 0; numbers && i < args[%d].number; i++)\n", index);
    emit("            numbers[i] = %s;\n", number_of(described, source, element));
    emit("        present |= (numbers ? 1u : 0u) << %d;\n", index);
}

/* A call that fills args[index] and says whether it could. */
static const char *capture_call(const call *described, const param *source, int index) {
    const char *native = line_option(source->source, "is", source->name);
    const char *leading = text_of("self, &args[%d], %s", index, native);
    if (kind_is(source->kind, "status"))
        return source->direction == DIRECTION_IN ? text_of("status_given(%s)", leading)
                                                 : via_call(described, source, leading);
    if (kind_is(source->kind, "string"))
        return text_of(
            "capture_%s(%s, %s%s)", lower_case(source->shape), leading, length_in_c(described, source),
            same(source->shape, "TEXT") ? text_of(", %s", line_option(source->source, "key", "NULL")) : "");
    const char *claiming = source->direction == DIRECTION_FREE ? "true" : "false";
    if (!param_is_scalar(source))
        return text_of("requests_find(%s, %s, %s)", leading, length_in_c(described, source), claiming);
    return param_is_pointer(source) ? text_of("request_find(%s, %s)", leading, claiming)
                                    : text_of("request_find_value(%s)", leading);
}

void emit_capture(const mpi_names *mpi, const call *described, int index) {
    const slot *value = &described->slots[index];
    const param *source = value->param;
    const char *condition = source->source->condition ? source->source->condition : "true";
    condition = expression_in_c(described, source->source, condition);
    if (value->use == SLOT_SPECIAL) {
        emit("    args[%d].number = %s0;\n", index, for_specials(mpi, source, true));
        emit("    if (args[%d].number && (%s))\n        present |= 1u << %d;\n", index,
             source->kind ? "true" : condition, index);
        return;
    }
    bool by_call = kind_is(source->kind, "status") || kind_is(source->kind, "string") ||
                   (kind_is(source->kind, "request") && source->direction != DIRECTION_OUT);
    bool dereferenced = !by_call && param_is_scalar(source) && param_is_pointer(source);
    emit("    if (%s(%s)%s) {\n", dereferenced ? text_of("%s && ", source->name) : "", condition,
         for_specials(mpi, source, false));
    if (by_call)
        emit("        present |= (%s ? 1u : 0u) << %d;\n", capture_call(described, source, index), index);
    else if (!param_is_scalar(source))
        emit_vector(described, source, index);
    else
        emit_store(index, number_of(described, source,
                                    dereferenced ? text_of("*%s", source->name)
                                                 : line_option(source->source, "is", source->name)));
    emit("    }\n");
}
