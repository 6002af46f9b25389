/* The text is read twice. Its end holds much that a trace says first, and only all of it tells whether
 * sst-dumpi's form of file will do. */
#include "classic/text/to_trace.h"

#include "classic/copy/draft.h"
#include "classic/text/parse_call.h"
#include "classic/text/parse_sections.h"
#include "classic/text/parse_value.h"
#include "lib/message.h"
#include "lib/path.h"
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { WARNINGS_MOST = 10, QUOTED_MOST = 60 };

/* The whole seconds that one clock's times cover. */
typedef struct extent {
    int64_t least, most;
    bool any;
} extent;

typedef struct import {
    parsed_call current;
    parsed_sections found;
    draft *out; /* NULL in the first reading, which fills the rest */

    uint64_t calls, section_lines, unknown_lines;
    extent cpu, wall, classic_cpu, classic_wall;
    bool needs_own_form, has_extended, finalized;
    bool at_old_end; /* the last call looks like the end marker of very old files */
    uint8_t version[3];
    int64_t world_size;
    void *call_names; /* a tree of the dumpi_named_key that calls show */
    ARRAY_OF(dumpi_named_key *) listed_call_names;
    buffer scratch;
} import;

static void extend(extent *range, int64_t start_ns, int64_t end_ns) {
    for (int i = 0; i < 2 && (start_ns || end_ns); i++) {
        int64_t ns = i ? end_ns : start_ns, second = ns / NS_PER_SECOND - (ns % NS_PER_SECOND < 0);
        range->least = range->any && range->least < second ? range->least : second;
        range->most = range->any && range->most > second ? range->most : second;
        range->any = true;
    }
}

static int by_key(const void *left, const void *right) {
    return COMPARE(((const dumpi_named_key *)left)->key, ((const dumpi_named_key *)right)->key);
}

static void note_function_name(import *job, scanner *in) {
    const dumpi_value *key = dumpi_call_arg_of_kind(&job->current.call, DUMPI_KIND_FUNCTION, 0);
    if (!key || tfind(&(dumpi_named_key){.key = (uint64_t)key->number}, &job->call_names, by_key))
        return;
    dumpi_named_key *named = memory_zeroed(1, sizeof *named);
    *named = (dumpi_named_key){(uint64_t)key->number,
                               parse_keep(in, &job->found.memory, job->current.function_name)};
    if (tsearch(named, &job->call_names, by_key)) {
        *ARRAY_ADD(job->listed_call_names) = named;
    } else {
        free(named);
        scanner_fail(in, "out of memory");
    }
}

static void note_counters(import *job, scanner *in) {
    prologue *head = &job->found.head;
    uint32_t count = job->current.call.counter_count;
    if (head->counter_count && head->counter_count != count)
        scanner_fail(in, "the call before this line has %u counters, but there were %u", count,
                     head->counter_count);
    for (; head->counter_count < count; head->counter_count++)
        head->counter_names[head->counter_count] =
            parse_keep(in, &job->found.memory, job->current.counter_names[head->counter_count]);
}

static void survey_call(import *job, scanner *in) {
    const dumpi_call *call = &job->current.call;
    unsigned label = call->signature->label;
    if (job->calls++ == 0) /* a later header must not change the layout of these records */
        memcpy(job->version, job->found.version, sizeof job->version);
    job->has_extended |= call->flags & DUMPI_IS_EXTENDED;
    job->needs_own_form =
        job->needs_own_form || job->at_old_end || !draft_fits_plain(call, job->version, &job->scratch);
    job->at_old_end = job->finalized && label == DUMPI_CALL_Send;
    job->finalized |= label == DUMPI_CALL_Finalize;
    extend(&job->cpu, call->cpu_start_ns, call->cpu_end_ns);
    extend(&job->wall, call->start_ns, call->end_ns);
    if (!(call->flags & DUMPI_IS_EXTENDED)) {
        extend(&job->classic_cpu, call->cpu_start_ns, call->cpu_end_ns);
        extend(&job->classic_wall, call->start_ns, call->end_ns);
    }
    if (job->cpu.most - job->cpu.least >= INT32_MAX || job->wall.most - job->wall.least >= INT32_MAX)
        scanner_fail(in, "the times up to this line span more than 68 years");
    if (label == DUMPI_CALL_Comm_size && call->args[0].number == DUMPI_ID_COMM_WORLD)
        job->world_size = call->args[1].number;
    if (job->current.function_name.at)
        note_function_name(job, in);
    if (call->counter_count)
        note_counters(job, in);
}

static void take_call(import *job, scanner *in, span name) {
    const dumpi_signature *signature = parse_function_name(name);
    if (!signature) {
        scanner_miss(in, "the name of an MPI function");
        return;
    }
    in->at = name.end + strlen(ENTERING);
    parse_call(in, signature, &job->current);
    if (!in->failed && job->out)
        draft_call(job->out, &job->current.call);
    else if (!in->failed)
        survey_call(job, in);
}

static void skip_unknown_line(import *job, scanner *in) {
    size_t length = span_length(scanner_peek_line(in));
    if (length && !job->out && ++job->unknown_lines <= WARNINGS_MOST)
        message_say("%s:%zu: skipped '%.*s', which is no part of a trace", in->name, scanner_line_number(in),
                    length < QUOTED_MOST ? (int)length : QUOTED_MOST, in->at);
    scanner_take_line(in);
}

/* Mapped pages count as the process's memory. The system reads them again if they are needed. */
static void let_go(const import_text *text, const char *position, size_t *released) {
    enum { STEP = 1 << 22 };
    if (!text->is_mapped || (size_t)(position - text->bytes.at) < *released + 2 * STEP)
        return;
    madvise((void *)(text->bytes.at + *released), STEP, MADV_DONTNEED);
    *released += STEP;
}

static bool read_texts(import *job, const import_text *texts, size_t count, parsed_sections *found) {
    for (size_t i = 0; i < count; i++) {
        scanner in = {texts[i].name, texts[i].bytes.at, texts[i].bytes.at, texts[i].bytes.end, false};
        for (size_t released = 0; in.at < in.end && !(job->out && job->out->error->result);) {
            let_go(&texts[i], in.at, &released);
            span line = scanner_peek_line(&in);
            const char *blank = memchr(line.at, ' ', span_length(line));
            bool is_call = blank && span_starts_with((span){blank, line.end}, ENTERING);
            if (is_call)
                take_call(job, &in, (span){line.at, blank});
            else if (parse_section_line(&in, found))
                job->section_lines++;
            else
                skip_unknown_line(job, &in);
        }
        if (in.failed)
            return false;
    }
    return true;
}

/* The list has no quotes, so a name in it cannot go beyond its line, and blanks after it may be none of it.
 */
static bool is_blurred_form(const char *listed, const char *quoted) {
    size_t length = quoted ? strlen(quoted) : 0;
    return quoted && (strchr(quoted, '\n') || (strncmp(listed, quoted, length) == 0 &&
                                               !listed[length + strspn(listed + length, BLANKS)]));
}

/* Names that only the calls show follow those of the list. */
static void join_names(import *job) {
    parsed_sections *found = &job->found;
    for (size_t i = 0; i < found->names.count; i++) {
        dumpi_named_key **shown = (dumpi_named_key **)tfind(&found->names.items[i], &job->call_names, by_key);
        if (!shown)
            continue;
        if (is_blurred_form(found->names.items[i].name, (*shown)->name))
            found->names.items[i].name = (*shown)->name;
        (*shown)->name = NULL;
    }
    for (size_t i = 0; i < job->listed_call_names.count; i++)
        if (job->listed_call_names.items[i]->name)
            *ARRAY_ADD(found->names) = *job->listed_call_names.items[i];
}

static int32_t bias_for(const extent *classic, const extent *all) {
    int64_t least = classic->any ? classic->least : all->least;
    return least > INT32_MAX ? INT32_MAX : (int32_t)least;
}

static uint32_t rank_in_name(const char *path) {
    const char *dash = strrchr(path_base(path), '-');
    char *end = NULL;
    unsigned long rank = dash ? strtoul(dash + 1, &end, 10) : 0;
    return end && strcmp(end, TRACE_SUFFIX) == 0 && rank < LIMIT_RANKS ? (uint32_t)rank : 0;
}

static void make_plan(const import *job, const char *final_path, draft_plan *plan) {
    *plan = (draft_plan){.head = job->found.head, .stored = true};
    memcpy(plan->version, job->calls ? job->version : job->found.version, sizeof plan->version);
    prologue *head = &plan->head;
    head->flags = job->has_extended ? 0 : PROLOGUE_CLASSIC_VALUES;
    head->rank = rank_in_name(final_path);
    head->size = job->world_size > head->rank && job->world_size <= LIMIT_RANKS ? (uint32_t)job->world_size
                                                                                : head->rank + 1;
    head->cpu_bias = bias_for(&job->classic_cpu, &job->cpu);
    head->wall_bias = bias_for(&job->classic_wall, &job->wall);
    plan->plain = !job->needs_own_form && !job->found.keyvals.count &&
                  job->cpu.most - head->cpu_bias <= UINT16_MAX &&
                  job->wall.most - head->wall_bias <= UINT16_MAX;
}

static bool write_trace(import *job, const import_text *texts, size_t count, const char *path,
                        const char *final_path) {
    const parsed_sections *found = &job->found;
    draft_plan plan;
    make_plan(job, final_path, &plan);
    job->out = memory_zeroed(1, sizeof *job->out);
    dumpi_error err = {0};
    draft_begin(job->out, &plan, path, final_path, &err);
    draft_define_sizes(job->out, found->sizes.items, found->sizes.count);
    parsed_sections again;
    parse_sections_begin(&again);
    bool whole = read_texts(job, texts, count, &again);
    parse_sections_free(&again);

    uint64_t made[DUMPI_LABEL_LIMIT] = {0};
    for (unsigned label = 0; label < DUMPI_FOOTER_SLOTS - 1; label++)
        made[label] = found->called[label];
    dumpi_trace_info facts = {.keyval_count = found->keyvals.count,
                              .keyvals = found->keyvals.items,
                              .name_count = found->names.count,
                              .names = found->names.items};
    draft_tail tail = {.facts = &facts,
                       .sizes = found->sizes.items,
                       .size_count = found->sizes.count,
                       .footer_called = found->has_footer ? found->called : NULL,
                       .footer_ignored = found->ignored,
                       .made = made};
    whole = draft_end(job->out, whole ? &tail : NULL);
    if (err.result)
        message_say("%s", err.message);
    return whole;
}

static void import_free(import *job) {
    tdestroy(job->call_names, free);
    free((void *)job->listed_call_names.items);
    parse_sections_free(&job->found);
    arena_free(&job->current.memory);
    buffer_free(&job->scratch);
    free(job->out);
    free(job);
}

bool import_texts(const import_text *texts, size_t count, const char *path, const char *final_path,
                  uint64_t *calls) {
    import *job = memory_zeroed(1, sizeof *job);
    parse_sections_begin(&job->found);
    bool whole = read_texts(job, texts, count, &job->found);
    if (job->unknown_lines > WARNINGS_MOST)
        message_say("%llu lines were skipped in all", (unsigned long long)job->unknown_lines);
    if (whole && !job->calls && !job->section_lines) {
        whole = !message_fail("%s holds nothing of a trace, so %s is not made",
                              count == 1 ? texts->name : "the text", final_path);
    } else if (whole) {
        join_names(job);
        whole = write_trace(job, texts, count, path, final_path);
    }
    *calls = job->calls;
    import_free(job);
    return whole;
}
