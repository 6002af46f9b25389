#include "lib/arguments.h"

#include "lib/escape.h"
#include <inttypes.h>
#include <stdio.h>

/* For the longest name, with its quotes and separators. */
enum { WORD_ROOM = sizeof(dumpi_name_space) + 8 };

static void print_separator(const arguments_printer *to, bool needed) {
    if (needed && to->json)
        output_char(to->out, ',');
    else if (needed)
        output_text(to->out, ", ");
}

/* Names are short, so one loop is quicker than a call of the library. */
static inline char *put_word(const arguments_printer *to, char *at, const char *word) {
    *at = '"';
    at += to->json;
    while (*word)
        *at++ = *word++;
    *at = '"';
    return at + to->json;
}

static void print_word(const arguments_printer *to, const char *word) {
    to->out->at = put_word(to, output_room(to->out, WORD_ROOM), word);
}

static inline void print_key(const arguments_printer *to, const char *key, bool follows_another) {
    char *at = output_room(to->out, WORD_ROOM);
    at[0] = ',';
    at[1] = ' ';
    at = put_word(to, at + (!follows_another ? 0 : to->json ? 1 : 2), key);
    *at = to->json ? ':' : '=';
    to->out->at = at + 1;
}

const char *arguments_name_scope(scope_ids *ids, dumpi_kind kind, int64_t *value, dumpi_name_space *space) {
    const dumpi_scope *scope = scope_ids_find(ids, kind, *value);
    if (!scope) {
        (void)snprintf((char *)space, sizeof *space, "local:%" PRId64, *value);
        return (const char *)space;
    }
    *value = scope->id;
    return NULL;
}

void arguments_print_scalar(const arguments_printer *to, dumpi_kind kind, int64_t value) {
    dumpi_name_space space;
    const char *name = arguments_name_of(to, kind, &value, &space);
    if (name)
        print_word(to, name);
    else if (kind == DUMPI_KIND_FUNCTION)
        output_unsigned(to->out, (uint64_t)value);
    else
        output_signed(to->out, value);
}

static void print_status(const arguments_printer *to, const dumpi_call_status *status) {
    output_char(to->out, '{');
    print_key(to, "source", false);
    arguments_print_scalar(to, DUMPI_KIND_SOURCE, status->source);
    print_key(to, "tag", true);
    arguments_print_scalar(to, DUMPI_KIND_TAG, status->tag);
    print_key(to, "bytes", true);
    output_signed(to->out, status->bytes);
    if (status->cancelled) {
        print_key(to, "cancelled", true);
        output_text(to->out, "true");
    }
    if (status->error) {
        print_key(to, "error", true);
        arguments_print_scalar(to, DUMPI_KIND_ERROR, status->error);
    }
    output_char(to->out, '}');
}

static void print_numbers(const arguments_printer *to, dumpi_kind kind, const int64_t *numbers,
                          int64_t count) {
    output_char(to->out, '[');
    for (int64_t i = 0; i < count; i++) {
        print_separator(to, i > 0);
        arguments_print_scalar(to, kind, numbers[i]);
    }
    output_char(to->out, ']');
}

static void print_text(const arguments_printer *to, const dumpi_value *value) {
    (to->json ? escape_json : escape_quoted)(to->out, value->text, (size_t)value->number);
}

static void print_texts(const arguments_printer *to, const dumpi_value *value) {
    output_char(to->out, '[');
    for (int64_t i = 0; i < value->number; i++) {
        print_separator(to, i > 0);
        print_text(to, &value->items[i]);
    }
    output_char(to->out, ']');
}

/* Triples, lists of texts, or statuses. */
static void print_rows(const arguments_printer *to, const dumpi_param *param, const dumpi_value *value) {
    int64_t rows = param->shape == DUMPI_SHAPE_TRIPLES ? value->number / 3 : value->number;
    output_char(to->out, '[');
    for (int64_t i = 0; i < rows; i++) {
        print_separator(to, i > 0);
        if (param->shape == DUMPI_SHAPE_TRIPLES)
            print_numbers(to, DUMPI_KIND_INT, value->numbers + 3 * i, 3);
        else if (param->shape == DUMPI_SHAPE_TEXT_LISTS)
            print_texts(to, &value->items[i]);
        else
            print_status(to, &value->statuses[i]);
    }
    output_char(to->out, ']');
}

void arguments_print_value(const arguments_printer *to, const dumpi_param *param, const dumpi_value *value) {
    switch (param->shape) {
    case DUMPI_SHAPE_SCALAR:
        arguments_print_scalar(to, param->kind, value->number);
        break;
    case DUMPI_SHAPE_VECTOR:
        print_numbers(to, param->kind, value->numbers, value->number);
        break;
    case DUMPI_SHAPE_TEXT:
        print_text(to, value);
        break;
    case DUMPI_SHAPE_TEXTS:
        print_texts(to, value);
        break;
    case DUMPI_SHAPE_STATUS:
        print_status(to, value->statuses);
        break;
    default:
        print_rows(to, param, value);
    }
}

void arguments_print(const arguments_printer *to, const dumpi_call *call) {
    bool printed = false;
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        if (!(call->present >> i & 1) || (param->flags & DUMPI_PARAM_HIDDEN))
            continue;
        print_key(to, param->name, printed);
        arguments_print_value(to, param, &call->args[i]);
        printed = true;
    }
}
