#include "classic/text/parse_call.h"

#include "classic/text/parse_value.h"
#include "classic/text/records.h"
#include "lib/memory.h"
#include <stdlib.h>

#define RETURNING " returning at walltime "
#define NEVER_RETURNED " never returned in thread "
#define ABSENT_TEXT "\"(null)\""

/* A call that is being read. */
typedef struct parsing {
    scanner *in;
    const dumpi_signature *signature;
    parsed_call *out;
    uint32_t ignored; /* fields that showed no value, and might be empty rather than absent */
} parsing;

/* Passes "TYPE NAME" if this field comes next. The type says nothing that the name does not. */
static bool accept_field(scanner *in, const dumpi_param *param) {
    scanner ahead = *in;
    while (ahead.at < ahead.end && *ahead.at != ' ' && *ahead.at != '\n')
        ahead.at++;
    if (!scanner_accept(&ahead, " ") || !scanner_accept(&ahead, param->classic_name) || ahead.at == ahead.end)
        return false;
    /* A pointer's constant has the name of its list, and no length. */
    bool listed = param->shape != DUMPI_SHAPE_SCALAR && param->shape != DUMPI_SHAPE_TEXT &&
                  param->shape != DUMPI_SHAPE_STATUS;
    if (*ahead.at != (listed ? '[' : '='))
        return false;
    in->at = ahead.at;
    return true;
}

/* Whether the scanner stands at what may follow the field at `index`. */
static bool at_next_part(const parsing *job, scanner ahead, unsigned index) {
    const dumpi_signature *signature = job->signature;
    for (unsigned next = index + 1; next < signature->param_count; next++) {
        if (accept_field(&ahead, &signature->params[next]))
            return true;
        if (signature->params[next].kind != DUMPI_KIND_POINTER)
            return false;
    }
    return scanner_accept(&ahead, signature->name) &&
           (scanner_accept(&ahead, RETURNING) || scanner_accept(&ahead, NEVER_RETURNED));
}

/* Strings are not escaped, so one ends only with the line before the call's next part. If that does not come
 * before the next call, the string is taken to end on its first line, and the next step will fail. */
static span peek_strings(const parsing *job, unsigned index) {
    for (scanner ahead = *job->in; ahead.at < ahead.end;) {
        span line = scanner_take_line(&ahead);
        bool closed = span_length(line) && strchr("\"])", line.end[-1]);
        if (closed && at_next_part(job, ahead, index))
            return (span){job->in->at, line.end};
        if (span_find(line, ENTERING))
            break;
    }
    return scanner_peek_line(job->in);
}

static void pass_strings(scanner *in, span strings) {
    if (!in->failed)
        in->at = strings.end;
    scanner_end_line(in);
}

static void take_function_name(parsing *job, unsigned index) {
    scanner *in = job->in;
    if (!scanner_accept(in, " (")) {
        scanner_end_line(in);
        return;
    }
    span rest = peek_strings(job, index);
    if (span_length(rest) >= strlen("\"\")") && !span_is(rest, ABSENT_TEXT ")"))
        job->out->function_name = (span){rest.at + 1, rest.end - 2};
    pass_strings(in, rest);
}

static void take_scalar(parsing *job, unsigned index) {
    scanner *in = job->in;
    bool bracketed = scanner_accept(in, "[");
    job->out->args[index].number = scanner_number(in, INT64_MIN, INT64_MAX);
    if (bracketed)
        scanner_expect(in, "]");
    if (job->signature->params[index].kind == DUMPI_KIND_FUNCTION)
        take_function_name(job, index);
    else if (scanner_accept(in, " (")) /* the value's name */
        scanner_take_line(in);
    else
        scanner_end_line(in);
}

/* These two return whether the field has a value. */
static bool take_strings(parsing *job, unsigned index, int64_t rows) {
    span whole = peek_strings(job, index);
    job->out->args[index] =
        parse_texts(job->in, &job->out->memory, job->signature->params[index].shape, whole, rows);
    pass_strings(job->in, whole);
    return !span_is(whole, ABSENT_TEXT);
}

static bool take_numbers(parsing *job, unsigned index) {
    dumpi_shape shape = job->signature->params[index].shape;
    dumpi_value list = job->out->args[index] = parse_numbers(job->in, &job->out->memory, shape);
    if (shape == DUMPI_SHAPE_TRIPLES) /* the next field may run on */
        scanner_skip_blank_end(job->in);
    else
        scanner_end_line(job->in);
    return list.number > 0;
}

static bool take_value(parsing *job, unsigned index) {
    scanner *in = job->in;
    const dumpi_param *param = &job->signature->params[index];
    int64_t rows = 0;
    for (int dimension = 0; scanner_accept(in, "["); dimension++) {
        int64_t length = scanner_number(in, INT64_MIN, INT64_MAX);
        rows = dimension ? rows : length;
        scanner_expect(in, "]");
    }
    scanner_expect(in, "=");
    if (scanner_accept(in, "<IGNORED>")) {
        scanner_end_line(in);
        return false;
    }
    if (param->shape == DUMPI_SHAPE_SCALAR) {
        take_scalar(job, index);
        return true;
    }
    return param->kind == DUMPI_KIND_STRING ? take_strings(job, index, rows) : take_numbers(job, index);
}

static void take_field(parsing *job, unsigned index) {
    const dumpi_param *param = &job->signature->params[index];
    job->out->args[index] = (dumpi_value){0};
    if (!accept_field(job->in, param)) {
        if (param->kind != DUMPI_KIND_POINTER) {
            char *what = memory_printf("the field '%s %s' of %s", param->classic_type, param->classic_name,
                                       job->signature->name);
            scanner_miss(job->in, what);
            free(what);
        }
    } else if (take_value(job, index)) {
        job->out->call.present |= 1U << index;
    } else if (param->shape != DUMPI_SHAPE_SCALAR && param->kind != DUMPI_KIND_STATUS) {
        job->ignored |= 1U << index;
    }
}

/* A label may hold anything, so it ends at the first "=NUMBER" that ends an item. */
static span take_counter_name(scanner *in) {
    span line = scanner_peek_line(in);
    for (const char *at = line.at; (at = span_find((span){at, line.end}, "=")); at++) {
        const char *digits = at + 1 + (at + 1 < line.end && at[1] == '-'), *end = digits;
        while (end < line.end && *end >= '0' && *end <= '9')
            end++;
        if (end > digits &&
            (span_starts_with((span){end, line.end}, ", ") || span_is((span){end, line.end}, "]"))) {
            in->at = at + 1;
            return (span){line.at, at};
        }
    }
    scanner_miss(in, "a counter as LABEL=NUMBER");
    return line;
}

static uint32_t take_counters(parsing *job, bool at_return) {
    scanner *in = job->in;
    uint32_t count = 0;
    if (!scanner_accept(in, "Perfcounters: ["))
        return 0;
    for (bool more = !scanner_accept(in, "]"); more && !in->failed; count++) {
        if (count == DUMPI_MAX_COUNTERS) {
            scanner_fail(in, "a call has more than %d counters", DUMPI_MAX_COUNTERS);
            break;
        }
        job->out->counter_names[count] = take_counter_name(in);
        int64_t *pair = &job->out->counters[2 * count];
        pair[1] = scanner_number(in, INT64_MIN, INT64_MAX);
        pair[0] = at_return ? pair[0] : pair[1];
        more = scanner_accept(in, ", ") || !scanner_accept(in, "]");
    }
    scanner_end_line(in);
    return count;
}

static uint32_t take_thread(scanner *in) {
    uint32_t thread = (uint32_t)scanner_number(in, 0, UINT32_MAX);
    scanner_accept(in, ".");
    scanner_end_line(in);
    return thread;
}

static uint32_t take_moment(scanner *in, int64_t *wall_ns, int64_t *cpu_ns) {
    *wall_ns = scanner_time(in);
    scanner_expect(in, ", cputime ");
    *cpu_ns = scanner_time(in);
    scanner_expect(in, " seconds in thread ");
    return take_thread(in);
}

static void take_return(parsing *job) {
    scanner *in = job->in;
    dumpi_call *call = &job->out->call;
    bool named = scanner_accept(in, job->signature->name);
    if (named && scanner_accept(in, NEVER_RETURNED)) {
        take_thread(in);
        call->flags |= DUMPI_IS_UNFINISHED;
        call->end_ns = call->start_ns;
        call->cpu_end_ns = call->cpu_start_ns;
        return;
    }
    if (!named || !scanner_accept(in, RETURNING)) {
        in->at -= named ? strlen(job->signature->name) : 0;
        char *what = memory_printf("'%s" RETURNING "...'", job->signature->name);
        scanner_miss(in, what);
        free(what);
    }
    take_moment(in, &call->end_ns, &call->cpu_end_ns);
    if (take_counters(job, true) != call->counter_count)
        scanner_fail(in, "%s has not as many counters at its return as at its entry", job->signature->name);
}

void parse_call(scanner *in, const dumpi_signature *signature, parsed_call *out) {
    parsing job = {in, signature, out, 0};
    dumpi_call *call = &out->call;
    *call = (dumpi_call){.signature = signature, .args = out->args, .counters = out->counters};
    out->function_name = (span){0};
    arena_reset(&out->memory);
    call->thread = take_moment(in, &call->start_ns, &call->cpu_start_ns);
    call->counter_count = take_counters(&job, false);
    if (scanner_accept(in, NESTING_LEAD)) {
        call->depth = (uint16_t)scanner_number(in, 0, UINT16_MAX);
        scanner_accept(in, ".");
        scanner_end_line(in);
    }
    for (unsigned i = 0; i < signature->param_count; i++)
        take_field(&job, i);
    take_return(&job);

    /* A clock that was not recorded shows as 0, and a classic record has all its lists and strings. */
    call->mask = DUMPI_HAS_THREAD | DUMPI_HAS_STATUSES | (call->counter_count ? DUMPI_HAS_COUNTERS : 0) |
                 (call->start_ns || call->end_ns ? DUMPI_HAS_WALL_TIME : 0) |
                 (call->cpu_start_ns || call->cpu_end_ns ? DUMPI_HAS_CPU_TIME : 0);
    if (call->flags || call->depth || !(signature->flags & DUMPI_SIGNATURE_CLASSIC))
        call->flags |= DUMPI_IS_EXTENDED;
    else
        call->present |= job.ignored;
}
