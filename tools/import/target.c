#include "import/target.h"

#include "container/meta.h"
#include "frame/message.h"
#include "frame/units.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_DEPTH = 32, CLASSIC_SECONDS = 60000 };

/* By bit. */
static const struct {
    const char *word, *text;
} gaps[] = {{"arguments", "the calls' arguments"},
            {"datatypes", "datatypes and operators"},
            {"vectors", "the counts for each peer of a collective"},
            {"sends", "where some sends went"},
            {"receives", "what some receives got"},
            {"completions", "when some requests completed"},
            {"collectives", "the arguments of some collectives"},
            {"clocks", "how the ranks' clocks differ"},
            {"start", "the start of the run"},
            {"events", "the events that it lost"}};

__attribute__((format(printf, 2, 0))) static void say(const target *to, const char *format, va_list args) {
    output text = output_in_memory();
    output_vprintf(&text, format, args);
    message_say("%s: %s", to->source, output_string(&text));
    output_free(&text);
}

bool target_fail(target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed)
        say(to, format, args);
    va_end(args);
    to->failed = true;
    return false;
}

void target_damage(target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed && !to->is_survey)
        say(to, format, args);
    va_end(args);
    to->is_damaged = true;
    to->lacks |= LACKS_EVENTS;
}

void target_note(const target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed && !to->is_survey)
        say(to, format, args);
    va_end(args);
}

static void check(target *to, dumpi_result result, const dumpi_error *err) {
    if (result && !to->failed)
        to->failed = message_fail("%s", err->message);
}

static bool is_writing(const target *to) {
    return to->file && !to->failed;
}

static bool is_possible_time(int64_t ns) {
    return ns > -TARGET_LATEST_NS && ns < TARGET_LATEST_NS;
}

static void write_meta(target *to) {
    output file;
    buffer text = {0};
    meta_encode(&to->head, to->out->stem, NULL, &text);
    to->failed = text.failed || !staging_create(to->out, META_SUFFIX, &file);
    if (!to->failed) {
        output_bytes(&file, (const char *)text.bytes, text.length);
        to->failed = !staging_close(&file);
    }
    buffer_free(&text);
}

static void open_file(target *to) {
    char rest[32];
    snprintf(rest, sizeof rest, "-%04u" TRACE_SUFFIX, to->head.rank);
    char *path = staging_path(to->out, rest);
    dumpi_error err;
    check(to, writer_open(path, &to->head, NULL, &to->file, &err), &err);
    free(path);
    if (!to->failed && !to->ranks_written++)
        write_meta(to);
}

void target_begin_rank(target *to, const prologue *head, int64_t first_ns) {
    if (head->size > LIMIT_RANKS || head->rank >= head->size)
        target_fail(to, "there cannot be a rank %u of %u", head->rank, head->size);
    else if (to->ranks.count && head->size != to->head.size)
        target_fail(to, "rank %u is one of %u, but rank %u is one of %u", head->rank, head->size,
                    to->head.rank, to->head.size);
    else if (table_find(&to->ranks, TABLE_KEY(head->rank)))
        target_fail(to, "rank %u is there twice", head->rank);
    if (to->failed)
        return;
    (void)table_at(&to->ranks, TABLE_KEY(head->rank));
    to->head = *head;
    to->lacks = 0;
    to->ending = NULL;
    /* sst-dumpi's reader knows only 16 bits of seconds after the bias. */
    int64_t second = is_possible_time(first_ns) ? first_ns / NS_PER_SECOND : 0;
    if (second < head->wall_bias || second - head->wall_bias > CLASSIC_SECONDS)
        to->head.wall_bias = (int32_t)second;
    if (!to->is_survey && selection_has_rank(to->choice, head->rank))
        open_file(to);
}

static bool fits_after(int64_t ns, int32_t bias) {
    return is_possible_time(ns) && is_possible_time(ns - bias * NS_PER_SECOND);
}

static const char *fault_of(const target *to, const dumpi_call *call) {
    if (call->mask & DUMPI_HAS_WALL_TIME &&
        !(fits_after(call->start_ns, to->head.wall_bias) && fits_after(call->end_ns, to->head.wall_bias)))
        return "a time out of range";
    if (call->mask & DUMPI_HAS_CPU_TIME && !(fits_after(call->cpu_start_ns, to->head.cpu_bias) &&
                                             fits_after(call->cpu_end_ns, to->head.cpu_bias)))
        return "a CPU time out of range";
    if (call->mask & DUMPI_HAS_COUNTERS && call->counter_count != to->head.counter_count)
        return "the wrong number of counters";
    return call->depth > MOST_DEPTH ? "too many calls around it" : NULL;
}

void target_call(target *to, const dumpi_call *call) {
    const char *fault = fault_of(to, call);
    if (fault) {
        target_fail(to, "rank %u: %s has %s", to->head.rank, call->signature->name, fault);
        return;
    }
    if (to->is_survey && call->mask & DUMPI_HAS_WALL_TIME && call->start_ns < to->origin_ns)
        to->origin_ns = call->start_ns;
    if (call->flags & DUMPI_IS_UNFINISHED)
        to->ending = call->signature->role == DUMPI_ROLE_ABORT ? "abort" : "killed";
    else if (call->signature->role == DUMPI_ROLE_FINALIZE)
        to->ending = "finalize";
    if (!is_writing(to))
        return;
    if (!selection_has_time(to->choice, call, to->origin_ns)) {
        writer_count_skipped(to->file, call->signature->label, 1);
        return;
    }
    dumpi_error err;
    check(to, writer_call(to->file, call, &err), &err);
    to->calls++;
}

void target_define(target *to, const dumpi_definition *definition) {
    dumpi_error err;
    if (is_writing(to))
        check(to, writer_define(to->file, definition, &err), &err);
}

void target_fact(target *to, fact item) {
    dumpi_error err;
    if (is_writing(to))
        check(to, writer_fact(to->file, &item, &err), &err);
}

void target_count_skipped(target *to, unsigned label, uint64_t calls) {
    if (is_writing(to))
        writer_count_skipped(to->file, label, calls);
}

void target_property(target *to, const char *name, const char *format, ...) {
    output text = output_in_memory();
    va_list args;
    va_start(args, format);
    output_vprintf(&text, format, args);
    va_end(args);
    target_fact(to, (fact){.type = FACT_PROPERTY, .name = name, .value = output_string(&text)});
    output_free(&text);
}

void target_vouch_for_clock(target *to, int64_t error_ns) {
    target_property(to, "clock.init", "%" PRId64 " 0 %" PRId64, to->head.wall_bias * NS_PER_SECOND, error_ns);
}

dumpi_call target_bare_call(const dumpi_signature *signature, uint32_t thread, int64_t start_ns,
                            int64_t end_ns) {
    return (dumpi_call){.signature = signature,
                        .thread = thread,
                        .mask = DUMPI_HAS_STATUSES | DUMPI_HAS_WALL_TIME | DUMPI_HAS_THREAD,
                        .start_ns = start_ns,
                        .end_ns = end_ns};
}

const dumpi_signature *target_function_named(const char *name) {
    const dumpi_signature *found = dumpi_signature_named(name);
    bool is_function = found && found->role != DUMPI_ROLE_ENTER && found->role != DUMPI_ROLE_EXIT;
    return is_function && strcasecmp(found->name, name) == 0 ? found : NULL;
}

void target_region(target *to, bool begins, uint64_t key, uint32_t thread, int64_t ns) {
    dumpi_call call = target_bare_call(
        dumpi_signature_of(begins ? DUMPI_CALL_Function_enter : DUMPI_CALL_Function_exit), thread, ns, ns);
    const dumpi_value name = {.number = (int64_t)key};
    call.args = &name;
    call.present = 1;
    target_call(to, &call);
}

static char *list_gaps(uint32_t lacks, bool in_prose) {
    output text = output_in_memory();
    for (size_t i = 0; i < COUNT_OF(gaps); i++) {
        const char *separator = in_prose ? "; " : " ";
        if (lacks >> i & 1)
            output_printf(&text, "%s%s", output_length(&text) ? separator : "",
                          in_prose ? gaps[i].text : gaps[i].word);
    }
    char *list = memory_copy_text(output_string(&text));
    output_free(&text);
    return list;
}

void target_end_rank(target *to, const char *ending) {
    if (!is_writing(to))
        return;
    if (to->lacks) {
        char *listed = list_gaps(to->lacks, false), *prose = list_gaps(to->lacks, true);
        target_property(to, PROPERTY_LACKS, "%s", listed);
        target_property(to, "dropped", "what its %s source did not tell: %s", to->format, prose);
        free(listed);
        free(prose);
    }
    target_property(to, "import.format", "%s", to->format);
    to->any_lacks |= to->lacks;
    dumpi_error err;
    check(to, writer_close(to->file, ending ? ending : to->ending, &err), &err);
    to->file = NULL;
}

char *target_summary(const target *to) {
    char *prose = list_gaps(to->any_lacks, true),
         *text = memory_printf("imported %s record%s of %u rank%s from %s%s%s", units_count(to->calls).text,
                               units_plural(to->calls), to->ranks_written, units_plural(to->ranks_written),
                               to->format, *prose ? ", which does not tell: " : "", prose);
    free(prose);
    return text;
}

void target_free(target *to) {
    if (to->file)
        writer_discard(to->file);
    table_free(&to->ranks);
}
