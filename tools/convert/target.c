#include "convert/target.h"

#include "codec/fold_part.h"
#include "container/meta.h"
#include "lib/fold_slice.h"
#include "lib/message.h"
#include "lib/units.h"
#include "pass/loop.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_DEPTH = 32, CLASSIC_SECONDS = 60000, MOST_DAMAGES_TOLD = 20 };

typedef struct begun_rank {
    uint32_t rank, size;
    bool is_written;
} begun_rank;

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
            {"events", "the events that it lost"},
            {"pauses", "what happened while measurement was off"},
            {"in-place", "which collectives were in place, so that their sizes are a guess"},
            {"leaves", "where some regions end, since their Leave records name another"},
            {"locations", "the rank of some threads or accelerator streams, which are left out"},
            {"halves", "one end of some messages"},
            {"members", "some members' parts in collectives"}};

target target_for(const char *path, const char *format, const selection *choice, const destination *out) {
    return (target){.source = path, .format = format, .choice = choice, .out = out, .ranks = TABLE_OF(bool)};
}

bool target_wants_rank(const target *to, uint32_t rank) {
    return to->is_survey || selection_has_rank(to->choice, rank);
}

void target_progress(const target *part, double done) {
    loop_progress(part->piece, done);
}

/* Takes over `text`. */
static void tell(const target *to, bool is_error, char *text) {
    if (!to->piece)
        message_say("%s", text);
    else if (is_error)
        message_keep(&to->piece->error, "%s", text);
    else
        words_add(&to->piece->notes, text);
    free(text);
}

__attribute__((format(printf, 3, 0))) static void say(const target *to, bool is_error, const char *format,
                                                      va_list args) {
    output text = output_in_memory();
    output_printf(&text, "%s: ", to->source);
    output_vprintf(&text, format, args);
    tell(to, is_error, output_release(&text));
}

bool target_fail(target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed)
        say(to, true, format, args);
    va_end(args);
    to->failed = true;
    return false;
}

void target_damage(target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed && !to->is_survey && to->damages_told <= MOST_DAMAGES_TOLD) {
        if (to->damages_told++ < MOST_DAMAGES_TOLD)
            say(to, false, format, args);
        else
            target_note(to, "further damage after that is not shown");
    }
    va_end(args);
    to->is_damaged = true;
    to->lacks |= LACKS_EVENTS;
}

void target_note(const target *to, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (!to->failed && !to->is_survey)
        say(to, false, format, args);
    va_end(args);
}

static char *final_name(uint32_t rank) {
    return memory_printf("-%04u" TRACE_SUFFIX, rank);
}

/* Where a part writes a rank, which a damaged source may also give to another part. */
static char *draft_path(const target *part, uint32_t rank) {
    return memory_printf("%s/.%zu-%u" TRACE_SUFFIX, part->out->hidden, part->index, rank);
}

static void check(target *to, dumpi_result result, const dumpi_error *err) {
    if (!result || to->failed)
        return;
    const char *draft = strstr(err->message, to->out->hidden),
               *cause = draft ? strstr(draft + strlen(to->out->hidden), ": ") : NULL;
    char *name = final_name(to->head.rank), *path = destination_final_path(to->out, name);
    tell(to, true, memory_printf("%s: %s", path, cause ? cause + 2 : err->message));
    to->failed = true;
    free(name);
    free(path);
}

static bool is_writing(const target *to) {
    return to->file && !to->failed;
}

static bool is_possible_time(int64_t ns) {
    return ns > -TARGET_LATEST_NS && ns < TARGET_LATEST_NS;
}

static void open_file(target *to) {
    char *path = draft_path(to, to->head.rank);
    dumpi_error err;
    check(to, writer_open(path, &to->head, NULL, &to->file, &err), &err);
    free(path);
    if (!to->failed && !to->ranks_written++)
        meta_encode(&to->head, to->out->stem, NULL, &to->meta);
}

static bool admit_rank(target *to, begun_rank next) {
    const begun_rank *last = to->begun.count ? &to->begun.items[to->begun.count - 1] : NULL;
    if (next.size > LIMIT_RANKS || next.rank >= next.size)
        return target_fail(to, "there cannot be a rank %u of %u", next.rank, next.size);
    if (last && next.size != last->size)
        return target_fail(to, "rank %u is one of %u, but rank %u is one of %u", next.rank, next.size,
                           last->rank, last->size);
    if (table_find(&to->ranks, TABLE_KEY(next.rank)))
        return target_fail(to, "rank %u is there twice", next.rank);
    (void)table_at(&to->ranks, TABLE_KEY(next.rank));
    *ARRAY_ADD(to->begun) = next;
    return true;
}

void target_begin_rank(target *to, const prologue *head, int64_t first_ns) {
    bool is_written = !to->is_survey && selection_has_rank(to->choice, head->rank);
    if (to->failed || !admit_rank(to, (begun_rank){head->rank, head->size, is_written}))
        return;
    to->head = *head;
    to->lacks = 0;
    to->ending = NULL;
    to->open_models = 0;
    /* sst-dumpi's reader knows only 16 bits of seconds after the bias. */
    int64_t second = is_possible_time(first_ns) ? first_ns / NS_PER_SECOND : 0;
    if (second < head->wall_bias || second - head->wall_bias > CLASSIC_SECONDS)
        to->head.wall_bias = (int32_t)second;
    if (is_written)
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
    if (call->fold && !fold_is_sound(call->fold))
        return "an impossible fold";
    return call->depth > MOST_DEPTH ? "too many calls around it" : NULL;
}

/* Counts the folded calls that are not selected, and returns the call with the others. */
static dumpi_call select_fold(target *to, const dumpi_call *end, bool is_selected, fold_slice *slice) {
    time_window window;
    selection_window(to->choice, to->origin_ns, &window.from_ns, &window.to_ns);
    window = (time_window){is_selected ? window.from_ns : INT64_MAX, INT64_MAX};
    fold_slice_of(end, (time_window){INT64_MIN, window.from_ns}, NULL, slice);
    for (size_t i = 0; i < slice->fold.part_count; i++)
        writer_count_skipped(to->file, slice->parts[i].signature->label, slice->parts[i].count);
    fold_slice_of(end, window, NULL, slice);
    dumpi_call kept = *end;
    kept.fold = slice->fold.part_count ? &slice->fold : NULL;
    return kept;
}

void target_call(target *to, const dumpi_call *call) {
    const char *fault = fault_of(to, call);
    if (fault) {
        target_fail(to, "rank %u: %s has %s", to->head.rank, call->signature->name, fault);
        return;
    }
    if (to->is_survey && call->mask & DUMPI_HAS_WALL_TIME && call->start_ns < to->origin_ns)
        to->origin_ns = call->start_ns;
    uint8_t role = call->signature->role;
    to->open_models += (role == DUMPI_ROLE_INIT) - (role == DUMPI_ROLE_FINALIZE);
    if (call->flags & DUMPI_IS_UNFINISHED)
        to->ending = role == DUMPI_ROLE_ABORT ? "abort" : "killed";
    else if (dumpi_is_world_finalize(call->signature) || (role == DUMPI_ROLE_FINALIZE && !to->open_models))
        to->ending = "finalize";
    else if (role == DUMPI_ROLE_INIT)
        to->ending = NULL;
    if (!is_writing(to))
        return;
    bool is_selected = selection_has_time(to->choice, call, to->origin_ns);
    fold_slice slice;
    dumpi_call kept;
    if (call->fold) {
        kept = select_fold(to, call, is_selected, &slice);
        call = &kept;
    }
    if (!is_selected) {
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

void target_frame(target *to, uint32_t number, uint32_t caller, uint64_t site, uint64_t function,
                  unsigned flags) {
    dumpi_error err;
    if (is_writing(to))
        check(to, writer_frame(to->file, number, caller, site, function, flags, &err), &err);
}

void target_path(target *to, uint32_t path, uint32_t frame) {
    dumpi_error err;
    if (is_writing(to))
        check(to, writer_path(to->file, path, frame, &err), &err);
}

void target_count_skipped(target *to, unsigned label, uint64_t calls) {
    if (is_writing(to))
        writer_count_skipped(to->file, label, calls);
}

void target_property(target *to, const char *name, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = memory_vprintf(format, args);
    va_end(args);
    target_fact(to, (fact){.type = FACT_PROPERTY, .name = name, .value = text});
    free(text);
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
    return output_release(&text);
}

uint32_t target_parse_lacks(const char *list) {
    uint32_t lacks = 0;
    for (size_t i = 0; i < COUNT_OF(gaps); i++)
        lacks |= strstr(list, gaps[i].word) ? 1U << i : 0;
    return lacks;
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
    free(to->begun.items);
    buffer_free(&to->meta);
}

/* ---- Parts ---- */

typedef struct part_reading {
    target *whole;
    target model;
    void (*read)(target *part, void *context);
    void *context;
} part_reading;

static void read_part(void *context, loop_piece *piece) {
    const part_reading *work = context;
    target *part = piece->result;
    *part = work->model;
    part->index = piece->index;
    part->piece = piece;
    work->read(part, work->context);
}

static bool place_rank(target *to, const target *part, uint32_t rank) {
    char *draft = draft_path(part, rank), *name = final_name(rank), *path = destination_path(to->out, name);
    bool is_placed = rename(draft, path) == 0 || destination_check_scratch(to->out, errno, &to->piece->error);
    free(draft);
    free(name);
    free(path);
    return is_placed;
}

static void add_part(void *context, loop_piece *piece) {
    target *to = ((part_reading *)context)->whole;
    const target *part = piece->result;
    to->piece = piece;
    for (const begun_rank *next = part->begun.items; next && next < part->begun.items + part->begun.count;
         next++)
        if (!admit_rank(to, *next) || (next->is_written && !place_rank(to, part, next->rank)))
            return;
    if (part->ranks_written && !to->ranks_written &&
        !destination_write_meta_text(to->out, &part->meta, &piece->error))
        return;
    to->ranks_written += part->ranks_written;
    to->calls += part->calls;
    to->any_lacks |= part->any_lacks;
    to->is_damaged |= part->is_damaged;
    to->origin_ns = part->origin_ns < to->origin_ns ? part->origin_ns : to->origin_ns;
}

static void free_part(void *part) {
    target_free(part);
}

void target_read_parts(target *to, size_t count, void (*read)(target *part, void *context), void *context) {
    part_reading work = {to, target_for(to->source, to->format, to->choice, to->out), read, context};
    work.model.is_survey = to->is_survey;
    work.model.origin_ns = to->origin_ns;
    static const loop reading = {sizeof(target), read_part, add_part, .release = free_part};
    to->failed = to->failed || !loop_run((loop_plan){&reading, .count = count, .context = &work});
    to->piece = NULL;
}
