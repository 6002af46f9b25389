#include "inspect/dump/line.h"

#include "lib/arguments.h"
#include "lib/call_path.h"
#include "pass/selection.h"
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_LOCATION_BYTES = 16 << 20 };

/* A part of the printer's `locations`. */
typedef struct text_span {
    size_t start, length;
} text_span;

struct line_printer {
    output *out;
    line_style style;
    int64_t origin_ns;
    symbols *code;
    output cell; /* a CSV cell before it is quoted */

    /* What a line says of a site and path is put into words once. */
    output locations;
    table location_spans;

    /* The last calendar second printed, and its text before and after the fraction. */
    int64_t second;
    char date[40], zone[8];

    const dumpi_trace *trace;
    const dumpi_call *call;
    const dumpi_fold_part *folded; /* what that stands for, or NULL */
    int64_t fold_span_ns;
    scope_ids *ids;
    uint32_t rank;
};

void line_print_heading(output *out, line_style style) {
    if (style.format == LINE_CSV)
        output_printf(out,
                      "rank,thread,call,start_ns,end_ns,cpu_start_ns,cpu_end_ns,depth,error,unfinished,args,"
                      "name,counters,site%s%s,folded,span_ns,longest_ns\n",
                      style.calendar ? ",start_time" : "", style.paths ? ",path,path_cut" : "");
}

line_printer *line_begin(line_style style, int64_t origin_ns) {
    line_printer *printer = memory_zeroed(1, sizeof *printer);
    *printer = (line_printer){.style = style,
                              .origin_ns = origin_ns,
                              .cell = output_in_memory(),
                              .locations = output_in_memory(),
                              .location_spans = TABLE_OF(text_span),
                              .second = INT64_MIN};
    return printer;
}

void line_direct(line_printer *printer, output *out, symbols *code) {
    printer->out = out;
    printer->code = code;
}

void line_end(line_printer *printer) {
    output_free(&printer->cell);
    output_free(&printer->locations);
    table_free(&printer->location_spans);
    free(printer);
}

static bool has_wall_time(const line_printer *printer) {
    return printer->call->mask & DUMPI_HAS_WALL_TIME;
}

/* RFC 3339, in local time. */
static void print_calendar_time(line_printer *printer) {
    int64_t ns = dumpi_trace_calendar_time(printer->trace, printer->call->start_ns);
    int64_t second = ns / NS_PER_SECOND - (ns % NS_PER_SECOND < 0);
    time_t moment = (time_t)second;
    struct tm local;
    if (second != printer->second && localtime_r(&moment, &local)) {
        printer->second = second;
        (void)strftime(printer->date, sizeof printer->date, "%FT%T", &local);
        (void)strftime(printer->zone, sizeof printer->zone, "%z", &local);
    }
    output *out = printer->out;
    output_text(out, printer->date);
    uint32_t fraction = (uint32_t)((ns % NS_PER_SECOND + NS_PER_SECOND) % NS_PER_SECOND);
    out->at = digits_fraction(output_room(out, DIGITS_ROOM), fraction);
    output_bytes(out, printer->zone, 3);
    output_char(out, ':');
    output_text(out, printer->zone + 3);
}

static const char *region_name(const line_printer *printer) {
    uint8_t role = printer->call->signature->role;
    if (role != DUMPI_ROLE_ENTER && role != DUMPI_ROLE_EXIT)
        return NULL;
    const dumpi_value *key = dumpi_call_arg_of_kind(printer->call, DUMPI_KIND_FUNCTION, 0);
    return key ? symbols_name_of(printer->code, printer->trace, (uint64_t)key->number) : NULL;
}

static const char *counter_name(const line_printer *printer, size_t index) {
    const dumpi_trace_info *about = dumpi_trace_describe(printer->trace);
    return index < about->counter_count ? about->counter_names[index] : "?";
}

static void print_error(const line_printer *printer, bool as_json) {
    arguments_print_scalar(&(arguments_printer){printer->out, printer->trace, as_json, NULL},
                           DUMPI_KIND_ERROR, printer->call->error_class);
}

/* ---- Sites and paths ---- */

/* CSV has other cells between the two. The other formats have the path with the site. */
typedef enum location_part { LOCATION_SITE, LOCATION_PATH } location_part;

static void end_cell(line_printer *printer, output *out) {
    output_char(out, ',');
    if (output_length(&printer->cell))
        escape_csv(out, printer->cell.start, output_length(&printer->cell));
    output_clear(&printer->cell);
}

static void write_location(line_printer *printer, output *out, location_part part) {
    const dumpi_call *call = printer->call;
    code_place site = symbols_of_site(printer->code, printer->trace, call->site);
    call_path path = printer->style.paths
                         ? call_path_of(printer->code, printer->trace, call->path, call->site)
                         : (call_path){0};
    if (printer->style.format == LINE_TEXT) {
        output_text(out, " at ");
        if (printer->style.paths)
            call_path_print(out, &path);
        else
            symbols_print(out, &site);
    } else if (printer->style.format == LINE_JSON) {
        json to = {out, .needs_comma = true};
        symbols_json(&to, "site", &site);
        call_path_json(&to, &path);
    } else if (part == LOCATION_SITE) {
        symbols_json(&(json){.out = &printer->cell}, NULL, &site);
        end_cell(printer, out);
    } else {
        call_path_json_list(&(json){.out = &printer->cell}, NULL, &path);
        end_cell(printer, out);
        output_text(out, path.is_cut ? ",1" : ",0");
    }
    call_path_free(&path);
}

/* Returns where the span that is kept now lies. */
static text_span *forget_others(line_printer *printer, const text_span *kept) {
    table_key key = table_key_of_value(kept);
    table_free(&printer->location_spans);
    output_clear(&printer->locations);
    return table_at(&printer->location_spans, key);
}

/* Returns false if the call has no site. */
static inline bool print_location(line_printer *printer, location_part part) {
    const dumpi_call *call = printer->call;
    if (!call->site)
        return false;
    text_span *span = table_at(&printer->location_spans,
                               TABLE_KEY((int64_t)call->site, printer->style.paths ? call->path : 0, part));
    if (UNLIKELY(!span->length)) {
        if (output_length(&printer->locations) > MOST_LOCATION_BYTES)
            span = forget_others(printer, span);
        span->start = output_length(&printer->locations);
        write_location(printer, &printer->locations, part);
        span->length = output_length(&printer->locations) - span->start;
    }
    output_bytes(printer->out, printer->locations.start + span->start, span->length);
    return true;
}

/* ---- Lines ---- */

static void print_text_time(line_printer *printer) {
    output *out = printer->out;
    const dumpi_call *call = printer->call;
    if (printer->style.calendar)
        print_calendar_time(printer);
    else
        output_seconds(out, selection_since(call->start_ns, printer->origin_ns));
    output_text(out, " +");
    output_seconds(out, selection_since(call->end_ns, call->start_ns));
    output_text(out, "  ");
}

static void print_text_notes(const line_printer *printer) {
    output *out = printer->out;
    const dumpi_call *call = printer->call;
    const char *name = region_name(printer);
    if (name) {
        output_char(out, ' ');
        escape_quoted(out, name, strlen(name));
    }
    if (call->error_class) {
        output_text(out, " error=");
        print_error(printer, false);
    }
    if (call->flags & DUMPI_IS_UNFINISHED)
        output_text(out, " unfinished");
    if (call->depth) {
        output_text(out, " depth=");
        output_unsigned(out, call->depth);
    }
    for (size_t i = 0; i < call->counter_count; i++) {
        output_char(out, ' ');
        escape_plain(out, counter_name(printer, i));
        output_char(out, '=');
        output_signed(out, call->counters[2 * i]);
        output_text(out, "..");
        output_signed(out, call->counters[2 * i + 1]);
    }
}

static void print_text_folded(const line_printer *printer) {
    output *out = printer->out;
    output_text(out, " folded=");
    output_unsigned(out, printer->folded->count);
    if (!has_wall_time(printer))
        return;
    output_text(out, " span=");
    output_seconds(out, printer->fold_span_ns);
    output_text(out, " longest=");
    output_seconds(out, printer->folded->longest_ns);
}

static void print_text(line_printer *printer) {
    output *out = printer->out;
    output_text(out, "rank ");
    output_unsigned(out, printer->rank);
    if (printer->call->thread) {
        output_text(out, " thread ");
        output_unsigned(out, printer->call->thread);
    }
    output_text(out, "  ");
    if (has_wall_time(printer))
        print_text_time(printer);
    output_text(out, printer->call->signature->name);
    if (printer->folded) {
        print_text_folded(printer);
    } else {
        output_char(out, '(');
        arguments_print(&(arguments_printer){out, printer->trace, false, printer->ids}, printer->call);
        output_char(out, ')');
        print_text_notes(printer);
    }
    print_location(printer, LOCATION_SITE);
}

/* Each of these writes one member of the JSON object, or nothing. CSV has them as cells. */
typedef void (*member_printer)(const line_printer *printer, json *to, const char *key);

static void print_args(const line_printer *printer, json *to, const char *key) {
    json_open(to, key, '{');
    arguments_print(&(arguments_printer){to->out, printer->trace, true, printer->ids}, printer->call);
    json_close(to, '}');
}

static void print_name(const line_printer *printer, json *to, const char *key) {
    json_text(to, key, region_name(printer));
}

static void print_counters(const line_printer *printer, json *to, const char *key) {
    if (!printer->call->counter_count)
        return;
    json_open(to, key, '{');
    for (size_t i = 0; i < printer->call->counter_count; i++) {
        json_key_from_trace(to, counter_name(printer, i));
        json_open(to, NULL, '[');
        json_signed(to, NULL, printer->call->counters[2 * i]);
        json_signed(to, NULL, printer->call->counters[2 * i + 1]);
        json_close(to, ']');
    }
    json_close(to, '}');
}

static const struct {
    const char *key;
    member_printer print;
} members[] = {{"args", print_args}, {"name", print_name}, {"counters", print_counters}};

static void print_json(line_printer *printer) {
    const dumpi_call *call = printer->call;
    json to = {.out = printer->out};
    json_open(&to, NULL, '{');
    json_unsigned(&to, "rank", printer->rank);
    json_unsigned(&to, "thread", call->thread);
    output_text(to.out, ",\"call\":\"");
    output_text(to.out, call->signature->name);
    output_char(to.out, '"');
    json_signed(&to, "start_ns", call->start_ns);
    json_signed(&to, "end_ns", call->end_ns);
    if (printer->style.calendar && has_wall_time(printer)) {
        output_text(to.out, ",\"start_time\":\"");
        print_calendar_time(printer);
        output_char(to.out, '"');
    }
    if (call->mask & DUMPI_HAS_CPU_TIME) {
        json_signed(&to, "cpu_start_ns", call->cpu_start_ns);
        json_signed(&to, "cpu_end_ns", call->cpu_end_ns);
    }
    for (size_t i = 0; i < COUNT_OF(members); i++)
        members[i].print(printer, &to, members[i].key);
    print_location(printer, LOCATION_SITE);
    if (call->error_class) {
        json_value(&to, "error");
        print_error(printer, true);
        json_signed(&to, "error_code", call->error_code);
    }
    if (call->flags & DUMPI_IS_UNFINISHED)
        json_bool(&to, "unfinished", true);
    if (call->depth)
        json_unsigned(&to, "depth", call->depth);
    if (printer->folded) {
        json_unsigned(&to, "folded", printer->folded->count);
        json_signed(&to, "span_ns", printer->fold_span_ns);
        json_signed(&to, "longest_ns", printer->folded->longest_ns);
    }
    json_close(&to, '}');
}

static void print_number_cell(output *out, int64_t value, bool known) {
    if (known)
        output_signed(out, value);
    output_char(out, ',');
}

/* Text from the trace stands only inside JSON, so no cell has a line break or can pass for a formula. */
static void print_csv(line_printer *printer) {
    output *out = printer->out;
    const dumpi_call *call = printer->call;
    print_number_cell(out, printer->rank, true);
    print_number_cell(out, call->thread, true);
    output_text(out, call->signature->name);
    output_char(out, ',');
    print_number_cell(out, call->start_ns, has_wall_time(printer));
    print_number_cell(out, call->end_ns, has_wall_time(printer));
    print_number_cell(out, call->cpu_start_ns, call->mask & DUMPI_HAS_CPU_TIME);
    print_number_cell(out, call->cpu_end_ns, call->mask & DUMPI_HAS_CPU_TIME);
    print_number_cell(out, call->depth, true);
    if (call->error_class)
        print_error(printer, false);
    output_text(out, call->flags & DUMPI_IS_UNFINISHED ? ",1" : ",0");
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        members[i].print(printer, &(json){.out = &printer->cell}, NULL);
        end_cell(printer, out);
    }
    if (!print_location(printer, LOCATION_SITE))
        output_char(out, ',');
    if (printer->style.calendar)
        output_char(out, ',');
    if (printer->style.calendar && has_wall_time(printer))
        print_calendar_time(printer);
    if (printer->style.paths && !print_location(printer, LOCATION_PATH))
        output_text(out, ",,");
    if (printer->folded)
        output_printf(out, ",%" PRIu64 ",%" PRId64 ",%" PRId64, printer->folded->count, printer->fold_span_ns,
                      printer->folded->longest_ns);
    else
        output_text(out, ",,,");
}

void line_print(line_printer *printer, scope_ids *of, const dumpi_call *call) {
    printer->ids = of;
    printer->trace = of->trace;
    printer->rank = of->rank;
    printer->call = call;
    if (printer->style.format == LINE_TEXT)
        print_text(printer);
    else if (printer->style.format == LINE_JSON)
        print_json(printer);
    else
        print_csv(printer);
    output_char(printer->out, '\n');
}

void line_print_fold(line_printer *printer, scope_ids *of, const dumpi_call *end, const fold_slice *slice) {
    printer->fold_span_ns = slice->fold.span_ns;
    for (size_t i = 0; i < slice->fold.part_count; i++) {
        dumpi_call call = fold_part_as_call(end, slice, i);
        printer->folded = &slice->parts[i];
        line_print(printer, of, &call);
    }
    printer->folded = NULL;
    printer->call = end;
}
