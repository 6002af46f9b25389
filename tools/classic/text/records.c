#include "classic/text/records.h"

#include "lib/escape.h"
#include "lib/memory.h"
#include <stdio.h>
#include <stdlib.h>

/* Most of the output is a few fixed phrases between numbers. Each is prepared once and padded, so that
 * printing it is a copy of a constant size. */
enum { PHRASE_ROOM = 64, LINE_ROOM = 256, CALL_ROOM = (DUMPI_MAX_ARGS + 2) * LINE_ROOM };
enum { LOWEST_CACHED = -4, CACHED_VALUES = 260, KIND_LIMIT = UINT8_MAX + 1 };

typedef struct phrase {
    char text[PHRASE_ROOM - 1];
    uint8_t length;
} phrase;

/* How a classic record shows a field. */
typedef enum field_form { FORM_BARE, FORM_NAMED, FORM_BRACKETED, FORM_OTHER, FORM_UNSHOWN } field_form;

typedef struct field_phrases {
    phrase name;     /* "int count" */
    phrase *endings; /* of its kind, for FORM_NAMED */
    field_form form;
} field_phrases;

typedef struct call_phrases {
    phrase moments[2]; /* "MPI_Send entering" and "MPI_Send returning" */
    field_phrases fields[DUMPI_MAX_ARGS];
} call_phrases;

/* The second in which a clock stood last, and the text up to the fraction. */
typedef struct second_phrase {
    uint64_t start_ns, span_ns; /* the span is 0 until there is a text */
    phrase words;
} second_phrase;

struct records {
    classic_text to;
    call_phrases *calls[DUMPI_LABEL_LIMIT];
    phrase *endings[KIND_LIMIT]; /* by kind and value: "9 (MPI_INT)\n"; empty until needed */
    second_phrase wall, cpu;
    char triples[1000][4]; /* "000" to "999" */
};

records *records_begin(const classic_text *to) {
    records *printer = memory_zeroed(1, sizeof *printer);
    printer->to = *to;
    for (unsigned i = 0; i < COUNT_OF(printer->triples); i++)
        snprintf(printer->triples[i], sizeof printer->triples[i], "%03u", i);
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

static inline char *put_text(char *at, const char *text, size_t length) {
    memcpy(at, text, length);
    return at + length;
}

#define PUT_LITERAL(at, text) put_text(at, text, sizeof(text) - 1)
#define PRINT_LITERAL(out, text) output_bytes(out, text, sizeof(text) - 1)

static field_form form_of(const dumpi_param *param) {
    if (!(param->flags & DUMPI_PARAM_CLASSIC))
        return FORM_UNSHOWN;
    if (param->shape != DUMPI_SHAPE_SCALAR || param->kind == DUMPI_KIND_FUNCTION)
        return FORM_OTHER;
    if (param->kind == DUMPI_KIND_REQUEST)
        return FORM_BRACKETED;
    bool bare = param->kind == DUMPI_KIND_INT || param->kind == DUMPI_KIND_COUNT ||
                param->flags & DUMPI_PARAM_UNNAMED;
    return bare ? FORM_BARE : FORM_NAMED;
}

COLD static call_phrases *prepare_call(records *printer, const dumpi_signature *signature) {
    call_phrases *phrases = memory_zeroed(1, sizeof *phrases);
    for (size_t i = 0; i < COUNT_OF(phrases->moments); i++) {
        phrase_add(&phrases->moments[i], signature->name);
        phrase_add(&phrases->moments[i], i ? " returning" : " entering");
    }
    for (unsigned i = 0; i < signature->param_count; i++) {
        const dumpi_param *param = &signature->params[i];
        field_phrases *field = &phrases->fields[i];
        phrase_add(&field->name, param->classic_type);
        phrase_add(&field->name, " ");
        phrase_add(&field->name, param->classic_name);
        field->form = form_of(param);
        if (field->form == FORM_NAMED && !printer->endings[param->kind])
            printer->endings[param->kind] = memory_zeroed(CACHED_VALUES, sizeof(phrase));
        field->endings = printer->endings[param->kind];
    }
    return phrases;
}

static void print_ending(output *out, const char *name) {
    if (name) {
        PRINT_LITERAL(out, " (");
        output_text(out, name);
        output_char(out, ')');
    }
    output_char(out, '\n');
}

/* The value of a field of FORM_NAMED, its name and the end of the line. */
static char *put_named(char *at, phrase *endings, dumpi_kind kind, int64_t value) {
    dumpi_name_space space;
    const char *name = dumpi_stored_value_text(kind, value, &space);
    char *start = at;
    at = digits_signed(at, value);
    if (name) {
        at = PUT_LITERAL(at, " (");
        at = mempcpy(at, name, strnlen(name, LINE_ROOM / 2));
        *at++ = ')';
    }
    *at++ = '\n';
    uint64_t index = (uint64_t)value - (uint64_t)LOWEST_CACHED;
    if (index < CACHED_VALUES && at - start < PHRASE_ROOM) {
        endings[index].length = (uint8_t)(at - start);
        memcpy(endings[index].text, start, endings[index].length);
    }
    return at;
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
    PRINT_LITERAL(to->out, " (");
    print_quoted(to, dumpi_trace_function_name(to->trace, key));
    PRINT_LITERAL(to->out, ")\n");
}

/* With a true value, or a function's key. */
static void print_scalar(const records *printer, const dumpi_param *param, int64_t value) {
    output *out = printer->to.out;
    bool bracketed = param->kind == DUMPI_KIND_REQUEST;
    output_text(out, bracketed ? "=[" : "=");
    output_signed(out, value);
    if (bracketed)
        PRINT_LITERAL(out, "]\n");
    else if (param->kind == DUMPI_KIND_FUNCTION)
        print_function(&printer->to, (uint64_t)value);
    else
        print_true_ending(printer, param->kind, value);
}

static void print_numbers(output *out, const int64_t *numbers, int64_t count) {
    output_char(out, '[');
    for (int64_t i = 0; i < count; i++) {
        char *at = output_room(out, LINE_ROOM);
        out->at = digits_signed(i ? PUT_LITERAL(at, ", ") : at, numbers[i]);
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
            PRINT_LITERAL(to->out, ", ");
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
    out->at = digits_signed(output_room(out, DIGITS_ROOM),
                            counted_by < 0 && param->shape == DUMPI_SHAPE_TEXTS ? NO_LENGTH : rows);
    output_char(out, ']');
    if (param->shape == DUMPI_SHAPE_TRIPLES)
        PRINT_LITERAL(out, "[3]");
    if (param->shape == DUMPI_SHAPE_TEXT_LISTS)
        PRINT_LITERAL(out, "[-2]");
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
        PRINT_LITERAL(to->out, "<IGNORED>");
    else if (param->shape == DUMPI_SHAPE_VECTOR)
        print_numbers(to->out, value->numbers, value->number);
    else
        print_rows(to, param, value);
    /* sst-dumpi lets the next field run on after triples. */
    if (param->shape != DUMPI_SHAPE_TRIPLES || !value->number)
        output_char(to->out, '\n');
}

/* Any field of a call with true values; of a classic record, one of FORM_OTHER. */
static void print_field(const records *printer, const dumpi_call *call, unsigned index, const phrase *name) {
    const dumpi_param *param = &call->signature->params[index];
    output *out = printer->to.out;
    bool present = call->present >> index & 1;
    if (param->kind == DUMPI_KIND_POINTER && !present)
        return;
    out->at = put_phrase(output_room(out, LINE_ROOM), name);
    if (param->shape == DUMPI_SHAPE_SCALAR && present) {
        print_scalar(printer, param, call->args[index].number);
    } else if (param->shape == DUMPI_SHAPE_SCALAR || (param->shape == DUMPI_SHAPE_STATUS && !present)) {
        PRINT_LITERAL(out, "=<IGNORED>\n");
    } else if (param->shape == DUMPI_SHAPE_TEXT) {
        output_char(out, '=');
        print_quoted(&printer->to, present ? call->args[index].text : NULL);
        output_char(out, '\n');
    } else {
        print_list(&printer->to, call, index);
    }
}

/* `at` has room for the rest of a call's fixed lines, and so has the result. */
SPECIALIZED char *put_stored_fields(const records *printer, const dumpi_call *call,
                                    const call_phrases *phrases, char *at) {
    const dumpi_value *args = call->args;
    for (unsigned i = 0, count = call->signature->param_count; i < count; i++) {
        const field_phrases *field = &phrases->fields[i];
        int64_t value = args[i].number;
        if (field->form == FORM_NAMED) {
            uint64_t index = (uint64_t)value - (uint64_t)LOWEST_CACHED;
            at = PUT_LITERAL(put_phrase(at, &field->name), "=");
            at = LIKELY(index < CACHED_VALUES && field->endings[index].length)
                     ? put_phrase(at, &field->endings[index])
                     : put_named(at, field->endings, call->signature->params[i].kind, value);
        } else if (field->form == FORM_BARE) {
            at = PUT_LITERAL(digits_signed(PUT_LITERAL(put_phrase(at, &field->name), "="), value), "\n");
        } else if (field->form == FORM_BRACKETED) {
            at = PUT_LITERAL(digits_signed(PUT_LITERAL(put_phrase(at, &field->name), "=["), value), "]\n");
        } else if (field->form == FORM_OTHER) {
            printer->to.out->at = at;
            print_field(printer, call, i, &field->name);
            at = output_room(printer->to.out, CALL_ROOM);
        }
    }
    return at;
}

static void print_counters(const classic_text *to, const dumpi_call *call, bool at_return) {
    const dumpi_trace_info *about = dumpi_trace_describe(to->trace);
    PRINT_LITERAL(to->out, "Perfcounters: [");
    for (size_t i = 0; i < call->counter_count; i++) {
        if (i)
            PRINT_LITERAL(to->out, ", ");
        records_print_string(to, i < about->counter_count ? about->counter_names[i] : "?");
        output_char(to->out, '=');
        output_signed(to->out, call->counters[2 * i + at_return]);
    }
    PRINT_LITERAL(to->out, "]\n");
}

static char *put_new_second(char *at, second_phrase *clock, const char *lead, int64_t ns) {
    char *start = at;
    at = digits_seconds(stpcpy(at, lead), ns);
    if (ns >= 0) {
        clock->start_ns = (uint64_t)(ns - ns % NS_PER_SECOND);
        clock->span_ns = NS_PER_SECOND;
        clock->words.length = (uint8_t)(at - start - 9);
        memcpy(clock->words.text, start, clock->words.length);
    }
    return at;
}

SPECIALIZED char *put_time(char *at, const records *printer, second_phrase *clock, const char *lead,
                           int64_t ns) {
    uint64_t fraction = (uint64_t)ns - clock->start_ns;
    if (UNLIKELY(fraction >= clock->span_ns || ns < 0))
        return put_new_second(at, clock, lead, ns);
    uint32_t micros = (uint32_t)fraction / 1000, millis = (uint32_t)fraction / 1000000;
    memcpy(at, clock->words.text, PHRASE_ROOM / 2);
    at += clock->words.length;
    memcpy(at, printer->triples[millis], 4);
    memcpy(at + 3, printer->triples[micros - 1000 * millis], 4);
    memcpy(at + 6, printer->triples[(uint32_t)fraction - 1000 * micros], 4);
    return at + 9;
}

SPECIALIZED char *put_moment(records *printer, const call_phrases *phrases, const dumpi_call *call,
                             bool at_return, char *at) {
    at = put_phrase(at, &phrases->moments[at_return]);
    at = put_time(at, printer, &printer->wall, " at walltime ", at_return ? call->end_ns : call->start_ns);
    at =
        put_time(at, printer, &printer->cpu, ", cputime ", at_return ? call->cpu_end_ns : call->cpu_start_ns);
    at = PUT_LITERAL(digits_signed(PUT_LITERAL(at, " seconds in thread "), call->thread), ".\n");
    if (LIKELY(!call->counter_count))
        return at;
    printer->to.out->at = at;
    print_counters(&printer->to, call, at_return);
    return output_room(printer->to.out, CALL_ROOM);
}

static void print_extended(records *printer, const call_phrases *phrases, const dumpi_call *call) {
    output *out = printer->to.out;
    if (call->depth)
        output_printf(out, NESTING_LEAD "%u.\n", call->depth);
    for (unsigned i = 0; i < call->signature->param_count; i++)
        print_field(printer, call, i, &phrases->fields[i].name);
    if (call->flags & DUMPI_IS_UNFINISHED)
        output_printf(out, "%s never returned in thread %u.\n", call->signature->name, call->thread);
    else
        out->at = put_moment(printer, phrases, call, true, output_room(out, CALL_ROOM));
}

void records_print(records *printer, const dumpi_call *call) {
    call_phrases **phrases = &printer->calls[call->signature->label];
    if (UNLIKELY(!*phrases))
        *phrases = prepare_call(printer, call->signature);
    output *out = printer->to.out;
    char *at = put_moment(printer, *phrases, call, false, output_room(out, CALL_ROOM));
    if (UNLIKELY(call->flags & DUMPI_IS_EXTENDED)) {
        out->at = at;
        print_extended(printer, *phrases, call);
    } else {
        out->at = put_moment(printer, *phrases, call, true, put_stored_fields(printer, call, *phrases, at));
    }
}
