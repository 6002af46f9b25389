#include "classic/records.h"

#include "frame/escape.h"
#include "frame/memory.h"
#include <stdlib.h>

/* Most of the output is a few fixed phrases between numbers. Each is prepared once and padded, so that
 * printing it is a copy of a constant size. */
enum { PHRASE_ROOM = 64, NAME_ROOM = 48, LINE_ROOM = 256 };
enum { LOWEST_CACHED = -4, CACHED_VALUES = 260, KIND_LIMIT = UINT8_MAX + 1 };
enum { NO_LENGTH = -2 }; /* how sst-dumpi shows a list that ends in NULL */

typedef struct phrase {
    char text[PHRASE_ROOM - 1];
    uint8_t length;
} phrase;

typedef struct call_phrases {
    char name[PHRASE_ROOM];
    size_t name_length;
    phrase fields[DUMPI_MAX_ARGS]; /* "int count" */
} call_phrases;

struct records {
    classic_text to;
    call_phrases *calls[DUMPI_LABEL_LIMIT];
    phrase *endings[KIND_LIMIT]; /* by kind and value: " (MPI_INT)\n"; empty until needed */
};

records *records_begin(const classic_text *to) {
    records *printer = memory_zeroed(1, sizeof *printer);
    printer->to = *to;
    return printer;
}

void records_end(records *printer) {
    for (size_t i = 0; i < COUNT_OF(printer->calls); i++)
        free(printer->calls[i]);
    for (size_t i = 0; i < COUNT_OF(printer->endings); i++)
        free(printer->endings[i]);
    free(printer);
}

void records_print_string(const classic_text *to, const char *text) {
    if (to->escapes)
        escape_plain(to->out, text);
    else
        output_text(to->out, text);
}

static void phrase_add(phrase *into, const char *text) {
    size_t length = strnlen(text, sizeof into->text - into->length);
    memcpy(into->text + into->length, text, length);
    into->length = (uint8_t)(into->length + length);
}

static inline char *put_phrase(char *at, const phrase *words) {
    memcpy(at, words, sizeof *words);
    return at + words->length;
}

#define PUT_LITERAL(at, text) ((char *)mempcpy(at, text, sizeof(text) - 1))

COLD static call_phrases *prepare_call(const dumpi_signature *signature) {
    call_phrases *phrases = memory_zeroed(1, sizeof *phrases);
    phrases->name_length = strnlen(signature->name, sizeof phrases->name);
    memcpy(phrases->name, signature->name, phrases->name_length);
    for (unsigned i = 0; i < signature->param_count; i++) {
        phrase_add(&phrases->fields[i], signature->params[i].classic_type);
        phrase_add(&phrases->fields[i], " ");
        phrase_add(&phrases->fields[i], signature->params[i].classic_name);
    }
    return phrases;
}

static void print_ending(output *out, const char *name) {
    if (name) {
        output_text(out, " (");
        output_text(out, name);
        output_char(out, ')');
    }
    output_char(out, '\n');
}

static void print_stored_ending(records *printer, dumpi_kind kind, int64_t value) {
    dumpi_name_space space;
    output *out = printer->to.out;
    const char *name = dumpi_stored_value_text(kind, value, &space);
    print_ending(out, name);
    if (value < LOWEST_CACHED || value >= LOWEST_CACHED + CACHED_VALUES || (name && strlen(name) > NAME_ROOM))
        return;
    if (!printer->endings[kind])
        printer->endings[kind] = memory_zeroed(CACHED_VALUES, sizeof(phrase));
    phrase *ending = &printer->endings[kind][value - LOWEST_CACHED];
    phrase_add(ending, name ? " (" : "");
    phrase_add(ending, name ? name : "");
    phrase_add(ending, name ? ")\n" : "\n");
}

static void print_true_ending(const records *printer, dumpi_kind kind, int64_t value) {
    dumpi_name_space space;
    const char *name = dumpi_trace_value_name(printer->to.trace, kind, value, &space);
    if (!name) {
        /* Of the classic texts, only those for a program's own objects are right for a true value. */
        name = dumpi_stored_value_text(kind, value, &space);
        name = name && strncmp(name, "user-", strlen("user-")) == 0 ? name : NULL;
    }
    print_ending(printer->to.out, name);
}

static void print_quoted(const classic_text *to, const char *text) {
    output_char(to->out, '"');
    records_print_string(to, text ? text : "(null)");
    output_char(to->out, '"');
}

static void print_function(const classic_text *to, uint64_t key) {
    output_text(to->out, " (");
    print_quoted(to, dumpi_trace_function_name(to->trace, key));
    output_text(to->out, ")\n");
}

/* `at` is after the field's name, in a line that has room. */
static inline void print_scalar(records *printer, char *at, const dumpi_param *param, int64_t value,
                                bool stored) {
    output *out = printer->to.out;
    if (param->kind == DUMPI_KIND_REQUEST) {
        out->at = PUT_LITERAL(digits_signed(PUT_LITERAL(at, "=["), value), "]\n");
        return;
    }
    at = digits_signed(PUT_LITERAL(at, "="), value);
    const phrase *endings = printer->endings[param->kind];
    uint64_t index = (uint64_t)value - (uint64_t)LOWEST_CACHED;
    if (stored && (param->kind == DUMPI_KIND_INT || param->kind == DUMPI_KIND_COUNT ||
                   (param->flags & DUMPI_PARAM_UNNAMED))) {
        out->at = PUT_LITERAL(at, "\n");
        return;
    }
    if (stored && endings && index < CACHED_VALUES && endings[index].length) {
        out->at = put_phrase(at, &endings[index]);
        return;
    }
    out->at = at;
    if (param->kind == DUMPI_KIND_FUNCTION)
        print_function(&printer->to, (uint64_t)value);
    else if (stored)
        print_stored_ending(printer, param->kind, value);
    else
        print_true_ending(printer, param->kind, value);
}

static void print_numbers(output *out, const int64_t *numbers, int64_t count) {
    output_char(out, '[');
    for (int64_t i = 0; i < count; i++) {
        if (i)
            output_text(out, ", ");
        output_signed(out, numbers[i]);
    }
    output_char(out, ']');
}

static void print_status(output *out, const dumpi_call_status *status) {
    char *at = output_room(out, LINE_ROOM);
    at = digits_signed(PUT_LITERAL(at, "{bytes="), status->bytes);
    at = digits_signed(PUT_LITERAL(at, ", cancelled="), status->cancelled);
    at = digits_signed(PUT_LITERAL(at, ", source="), status->source);
    at = digits_signed(PUT_LITERAL(at, ", tag="), status->tag);
    at = digits_signed(PUT_LITERAL(at, ", error="), status->error);
    out->at = PUT_LITERAL(at, "}");
}

static void print_unseparated_texts(const classic_text *to, const dumpi_value *list) {
    output_char(to->out, '[');
    for (int64_t i = 0; i < list->number; i++)
        print_quoted(to, list->items[i].text);
    output_char(to->out, ']');
}

static int64_t rows_of(const dumpi_param *param, const dumpi_value *value) {
    return param->shape == DUMPI_SHAPE_TRIPLES ? value->number / 3 : value->number;
}

static void print_rows(const classic_text *to, const dumpi_param *param, const dumpi_value *value) {
    output_char(to->out, '[');
    for (int64_t i = 0; i < rows_of(param, value); i++) {
        if (i)
            output_text(to->out, ", ");
        if (param->shape == DUMPI_SHAPE_TRIPLES) {
            print_numbers(to->out, value->numbers + 3 * i, 3);
            output_char(to->out, '\n');
        } else if (param->shape == DUMPI_SHAPE_TEXTS) {
            print_quoted(to, value->items[i].text);
        } else if (param->shape == DUMPI_SHAPE_TEXT_LISTS) {
            print_unseparated_texts(to, &value->items[i]);
        } else {
            print_status(to->out, &value->statuses[i]);
        }
    }
    output_char(to->out, ']');
}

static void print_dimensions(output *out, const dumpi_call *call, const dumpi_param *param, int64_t rows) {
    if (param->shape == DUMPI_SHAPE_STATUS)
        return;
    int8_t counted_by = param->length_param;
    if (counted_by >= 0 && (call->present >> counted_by & 1) && !(rows && (call->flags & DUMPI_IS_EXTENDED)))
        rows = call->args[counted_by].number;
    output_char(out, '[');
    output_signed(out, counted_by < 0 && param->shape == DUMPI_SHAPE_TEXTS ? NO_LENGTH : rows);
    output_char(out, ']');
    if (param->shape == DUMPI_SHAPE_TRIPLES)
        output_text(out, "[3]");
    if (param->shape == DUMPI_SHAPE_TEXT_LISTS)
        output_text(out, "[-2]");
}

static bool shows_empty_list(const dumpi_param *param) {
    return param->kind == DUMPI_KIND_DATATYPE || param->kind == DUMPI_KIND_INFO ||
           param->kind == DUMPI_KIND_DISTRIBUTION;
}

static void print_list(const classic_text *to, const dumpi_call *call, unsigned index) {
    const dumpi_param *param = &call->signature->params[index];
    bool present = call->present >> index & 1;
    const dumpi_value *value = present ? &call->args[index] : &(dumpi_value){0};
    bool ends_in_null = param->shape == DUMPI_SHAPE_TEXTS && param->length_param < 0;
    print_dimensions(to->out, call, param, rows_of(param, value));
    output_char(to->out, '=');
    if (ends_in_null && present)
        print_unseparated_texts(to, value);
    else if (!value->number && !shows_empty_list(param))
        output_text(to->out, "<IGNORED>");
    else if (param->shape == DUMPI_SHAPE_VECTOR)
        print_numbers(to->out, value->numbers, value->number);
    else
        print_rows(to, param, value);
    /* sst-dumpi lets the next field run on after triples. */
    if (param->shape != DUMPI_SHAPE_TRIPLES || !value->number)
        output_char(to->out, '\n');
}

static inline void print_field(records *printer, const dumpi_call *call, unsigned index, const phrase *name) {
    const dumpi_param *param = &call->signature->params[index];
    output *out = printer->to.out;
    bool stored = !(call->flags & DUMPI_IS_EXTENDED), present = call->present >> index & 1;
    if (stored ? !(param->flags & DUMPI_PARAM_CLASSIC) : param->kind == DUMPI_KIND_POINTER && !present)
        return;
    char *at = put_phrase(output_room(out, LINE_ROOM), name);
    if (param->shape == DUMPI_SHAPE_SCALAR && (stored || present)) {
        print_scalar(printer, at, param, present ? call->args[index].number : 0, stored);
        return;
    }
    out->at = at;
    if (param->shape == DUMPI_SHAPE_SCALAR) {
        output_text(out, "=<IGNORED>\n");
    } else if (param->shape == DUMPI_SHAPE_TEXT) {
        output_char(out, '=');
        print_quoted(&printer->to, present ? call->args[index].text : NULL);
        output_char(out, '\n');
    } else {
        print_list(&printer->to, call, index);
    }
}

static void print_counters(const classic_text *to, const dumpi_call *call, bool at_return) {
    const dumpi_trace_info *about = dumpi_trace_describe(to->trace);
    output_text(to->out, "Perfcounters: [");
    for (size_t i = 0; i < call->counter_count; i++) {
        if (i)
            output_text(to->out, ", ");
        records_print_string(to, i < about->counter_count ? about->counter_names[i] : "?");
        output_char(to->out, '=');
        output_signed(to->out, call->counters[2 * i + at_return]);
    }
    output_text(to->out, "]\n");
}

SPECIALIZED void print_moment(const classic_text *to, const call_phrases *phrases, const dumpi_call *call,
                              bool at_return) {
    char *at = output_room(to->out, LINE_ROOM);
    memcpy(at, phrases->name, sizeof phrases->name);
    at += phrases->name_length;
    at = at_return ? PUT_LITERAL(at, " returning at walltime ") : PUT_LITERAL(at, " entering at walltime ");
    at = digits_seconds(at, at_return ? call->end_ns : call->start_ns);
    at = digits_seconds(PUT_LITERAL(at, ", cputime "), at_return ? call->cpu_end_ns : call->cpu_start_ns);
    at = digits_unsigned(PUT_LITERAL(at, " seconds in thread "), call->thread);
    to->out->at = PUT_LITERAL(at, ".\n");
    if (call->counter_count)
        print_counters(to, call, at_return);
}

void records_print(records *printer, const dumpi_call *call) {
    const dumpi_signature *signature = call->signature;
    if (!printer->calls[signature->label])
        printer->calls[signature->label] = prepare_call(signature);
    const call_phrases *phrases = printer->calls[signature->label];
    print_moment(&printer->to, phrases, call, false);
    for (unsigned i = 0; i < signature->param_count; i++)
        print_field(printer, call, i, &phrases->fields[i]);
    if (call->flags & DUMPI_IS_UNFINISHED)
        output_printf(printer->to.out, "%s never returned in thread %u.\n", signature->name, call->thread);
    else
        print_moment(&printer->to, phrases, call, true);
}
