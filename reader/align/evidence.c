#include "align/evidence.h"

#include "trace/trace.h"
#include <dumpi/resolve.h>
#include <stdlib.h>

/* Of a larger run only some ranks are read, but at least one of each host. */
enum { MOST_CALLS_READ = 1 << 24 };
enum { FEWEST_TO_PRUNE = 1 << 15, MOST_UNPRUNED = 1 << 18 };
/* A collective of more hosts compares each with the first alone. */
enum { MOST_HOSTS_PAIRED = 8 };
enum { NO_HOST = -1, HARMLESS_DOUBTS = DUMPI_DOUBT_ABSENT | DUMPI_DOUBT_ENDED | DUMPI_DOUBT_CLOCKS };

typedef struct rank_clock {
    int32_t host; /* or NO_HOST */
    int64_t resolution_ns;
    uint64_t calls;
    bool is_read;
} rank_clock;

typedef struct collector {
    const dumpi_run *run;
    evidence *out;
    clock_model *models; /* if set, only what they break is collected */
    rank_clock *ranks;   /* one for each file */
    size_t prune_at;
    meeting *members;  /* by host, of one collective */
    uint32_t *present; /* those hosts */
} collector;

static bool is_sane(int64_t ns) {
    return ns > -CLOCK_MOST_NS / 4 && ns < CLOCK_MOST_NS / 4;
}

static bool read_numbers(const dumpi_trace *trace, const char *property, int64_t *numbers, size_t count) {
    const char *text = dumpi_trace_property(trace, property);
    return text && clock_parse(text, numbers, count) && is_sane(numbers[0]) && is_sane(numbers[count - 1]);
}

static void widen(host_clock *host, int64_t ns) {
    if (is_sane(ns)) {
        host->first_ns = ns < host->first_ns ? ns : host->first_ns;
        host->last_ns = ns > host->last_ns ? ns : host->last_ns;
    }
}

bool evidence_of_trace(const dumpi_trace *trace, host_clock *out) {
    static const char *const properties[MEETINGS] = {PROPERTY_IN_INIT, PROPERTY_IN_FINALIZE};
    const char *id = dumpi_trace_property(trace, PROPERTY_CLOCK_ID),
               *epoch = dumpi_trace_property(trace, PROPERTY_CLOCK_EPOCH);
    if (!id || dumpi_trace_property(trace, PROPERTY_CLOCK_INIT))
        return false;
    *out = (host_clock){.id = strtoull(id, NULL, 16), .first_ns = INT64_MAX, .last_ns = INT64_MIN};
    out->has_epoch = epoch && clock_parse(epoch, &out->epoch_ns, 1);
    for (size_t i = 0; i < MEETINGS; i++) {
        int64_t times[2];
        if (read_numbers(trace, properties[i], times, COUNT_OF(times))) {
            out->meetings[i] = (meeting){true, times[0], times[1]};
            widen(out, times[0]);
            widen(out, times[1]);
        }
    }
    if (trace->chunked && trace->chunks.count)
        widen(out, supply_place(&trace->chunks, 0)->piece.first_end_ns);
    /* The last chunks may be calls that never returned, which have the time of their start. */
    for (size_t i = trace->chunked ? trace->chunks.count : 0; i-- > 0;) {
        const chunk *piece = &supply_place(&trace->chunks, i)->piece;
        widen(out, piece->last_end_ns);
        if (piece->body_length)
            break;
    }
    if (trace->summed.has_span) {
        widen(out, trace->summed.start_ns);
        widen(out, trace->summed.end_ns);
    }
    if (!out->meetings[MEETING_INIT].is_known)
        widen(out, trace->info.wall_bias * NS_PER_SECOND);
    return out->first_ns <= out->last_ns;
}

static void join(meeting *all, meeting one) {
    if (!one.is_known)
        return;
    one.entered_ns = all->is_known && all->entered_ns > one.entered_ns ? all->entered_ns : one.entered_ns;
    one.left_ns = all->is_known && all->left_ns < one.left_ns ? all->left_ns : one.left_ns;
    *all = one;
}

/* From the newest, since neighbouring ranks usually share a host. */
static int32_t add_host(evidence *all, const host_clock *own) {
    for (size_t i = evidence_host_count(all); i-- > 0;) {
        host_clock *known = evidence_host(all, i);
        if (known->id != own->id)
            continue;
        widen(known, own->first_ns);
        widen(known, own->last_ns);
        for (size_t k = 0; k < MEETINGS; k++)
            join(&known->meetings[k], own->meetings[k]);
        return (int32_t)i;
    }
    buffer_append(&all->hosts, own, sizeof *own);
    return all->hosts.failed ? NO_HOST : (int32_t)evidence_host_count(all) - 1;
}

static bool find_hosts(collector *on) {
    for (size_t i = 0; i < on->run->info.file_count; i++) {
        rank_clock *rank = &on->ranks[i];
        dumpi_trace *trace;
        host_clock own;
        rank->host = NO_HOST;
        dumpi_result result = run_open_rank(on->run, on->run->files[i].rank, DUMPI_VIEW_LOCAL, &trace, NULL);
        if (result == DUMPI_ENOMEM)
            return false;
        if (!result && evidence_of_trace(trace, &own)) {
            rank->host = add_host(on->out, &own);
            rank->calls = trace->info.calls > 0 ? (uint64_t)trace->info.calls : 0;
            if (!read_numbers(trace, PROPERTY_RESOLUTION, &rank->resolution_ns, 1) || rank->resolution_ns < 0)
                rank->resolution_ns = 0;
        }
        dumpi_trace_close(trace);
    }
    return !on->out->hosts.failed;
}

/* The first rank of each host, then those beside another host's, who are likely to talk to it, then the rest.
 */
static size_t choose_ranks(collector *on, dumpi_run_file *chosen) {
    size_t count = on->run->info.file_count, taken = 0;
    uint64_t calls = 0;
    for (int pass = 0, hosts = 0; pass < 3; pass++) {
        for (size_t i = 0; i < count; i++) {
            rank_clock *rank = &on->ranks[i];
            bool is_first = rank->host == hosts, is_at_edge = rank->host != on->ranks[(i + 1) % count].host;
            bool fits = calls < MOST_CALLS_READ && rank->calls <= MOST_CALLS_READ - calls;
            hosts += is_first;
            if (rank->host != NO_HOST && !rank->is_read && (is_first || (fits && pass + is_at_edge >= 2))) {
                rank->is_read = true;
                calls += rank->calls;
            }
        }
    }
    for (size_t i = 0; i < count; i++)
        if (on->ranks[i].is_read)
            chosen[taken++] = on->run->files[i];
    return taken;
}

static const rank_clock *rank_of(const collector *on, const dumpi_operation *op) {
    uint32_t rank = (uint32_t)op->rank;
    const dumpi_run_file *files = on->run->files;
    return &on->ranks[rank < on->run->info.file_count && files[rank].rank == rank
                          ? rank
                          : run_file_of(on->run, rank) - files];
}

/* A trace without wall times has zeros. */
static int64_t entry_of(const dumpi_operation *op) {
    return op->posted.signature && op->posted.start_ns && is_sane(op->posted.start_ns) ? op->posted.start_ns
                                                                                       : INT64_MIN;
}

static int64_t exit_of(const collector *on, const dumpi_operation *op) {
    const dumpi_call_mark *end = &op->completed;
    return op->outcome == DUMPI_OUTCOME_DONE && end->signature && end->end_ns && is_sane(end->end_ns)
               ? end->end_ns + rank_of(on, op)->resolution_ns
               : INT64_MAX;
}

static void add_precedence(collector *on, precedence item) {
    if (item.from == item.to || item.before_ns == INT64_MIN || item.after_ns == INT64_MAX)
        return;
    buffer *all = &on->out->precedences;
    if (on->models) {
        if (all->length < on->prune_at && clock_correct_next(&on->models[item.to], item.after_ns) <
                                              clock_correct_next(&on->models[item.from], item.before_ns))
            buffer_append(all, &item, sizeof item);
        return;
    }
    buffer_append(all, &item, sizeof item);
    if (all->length >= on->prune_at) {
        evidence_prune(on->out);
        on->prune_at = 2 * all->length + MOST_UNPRUNED * sizeof item;
    }
}

static void add_order(collector *on, const dumpi_operation *first, const dumpi_operation *then) {
    add_precedence(on, (precedence){(uint32_t)rank_of(on, first)->host, (uint32_t)rank_of(on, then)->host,
                                    entry_of(first), exit_of(on, then)});
}

static void add_message(collector *on, const dumpi_operation *send, const dumpi_operation *receive) {
    add_order(on, send, receive);
    if (send->origin && send->origin->flags & DUMPI_SIGNATURE_SYNCHRONOUS)
        add_order(on, receive, send);
}

/* Whether every member that receives has waited for every member that sends. */
static bool joins_all(const dumpi_operation *op) {
    const dumpi_signature *call = op->origin;
    if (!call || call->role != DUMPI_ROLE_COLLECTIVE || !op->scope || op->scope->sizes[1] ||
        op->flags & DUMPI_OPERATION_SETUP || dumpi_operation_need(op) == DUMPI_NEED_LOWER)
        return false;
    for (unsigned i = 0; call->pattern == DUMPI_PATTERN_ALLTOALL && i < call->param_count; i++)
        if (call->params[i].shape == DUMPI_SHAPE_VECTOR)
            return false;
    return true;
}

static void add_collective(collector *on, const dumpi_collective *all) {
    size_t count = 0, hub = 0;
    for (size_t i = 0; i < all->member_count && !all->mismatches; i++) {
        const dumpi_operation *op = all->members[i];
        if (!joins_all(op) || op->doubts & ~(uint32_t)HARMLESS_DOUBTS)
            continue;
        uint32_t host = (uint32_t)rank_of(on, op)->host;
        if (!on->members[host].is_known) {
            hub = count && on->present[hub] < host ? hub : count;
            on->present[count++] = host;
        }
        bool is_barrier = op->origin->pattern == DUMPI_PATTERN_BARRIER;
        join(&on->members[host], (meeting){true, is_barrier || op->sent_bytes ? entry_of(op) : INT64_MIN,
                                           is_barrier || op->received_bytes ? exit_of(on, op) : INT64_MAX});
    }
    for (size_t i = 0; i < count; i++) {
        for (size_t k = count > MOST_HOSTS_PAIRED ? hub : i,
                    end = count > MOST_HOSTS_PAIRED ? hub + 1 : count;
             k < end; k++) {
            uint32_t one = on->present[i], other = on->present[k];
            add_precedence(on,
                           (precedence){one, other, on->members[one].entered_ns, on->members[other].left_ns});
            add_precedence(on,
                           (precedence){other, one, on->members[other].entered_ns, on->members[one].left_ns});
        }
    }
    for (size_t i = 0; i < count; i++)
        on->members[on->present[i]].is_known = false;
}

static bool read_ranks(collector *on, const dumpi_run *part) {
    dumpi_atlas *atlas;
    dumpi_stream *stream = NULL;
    dumpi_result result = dumpi_atlas_open(part, &atlas, NULL);
    if (!result)
        result = dumpi_stream_open(atlas, NULL, 0, DUMPI_STREAM_MATCH | DUMPI_STREAM_UNTIMED, &stream, NULL);
    while (stream && result != DUMPI_END && result != DUMPI_ENOMEM && !on->out->precedences.failed) {
        const dumpi_event *event;
        dumpi_error ignored;
        result = dumpi_stream_next(stream, &event, &ignored);
        if (!result && event->kind == DUMPI_EVENT_MESSAGE && event->match == DUMPI_MATCH_FOUND)
            add_message(on, event->send, event->receive);
        else if (!result && event->kind == DUMPI_EVENT_COLLECTIVE)
            add_collective(on, event->collective);
    }
    dumpi_stream_close(stream);
    dumpi_atlas_close(atlas);
    return result != DUMPI_ENOMEM && !on->out->precedences.failed;
}

static bool collect(const dumpi_run *run, clock_model *models, evidence *out) {
    size_t count = run->info.file_count, host_count = evidence_host_count(out);
    collector on = {run,
                    out,
                    models,
                    calloc(count, sizeof *on.ranks),
                    out->precedences.length + MOST_UNPRUNED * sizeof(precedence),
                    calloc(count, sizeof *on.members),
                    calloc(count, sizeof *on.present)};
    dumpi_run part = {.info = run->info, .files = calloc(count, sizeof *part.files)};
    bool collected = on.ranks && on.members && on.present && part.files && find_hosts(&on);
    /* The files of a job that is starting may have become more. */
    if (models && evidence_host_count(out) > host_count) {
        out->hosts.length = host_count * sizeof(host_clock);
    } else if (collected && evidence_host_count(out) > 1) {
        part.info.file_count = choose_ranks(&on, part.files);
        collected = read_ranks(&on, &part);
    }
    if (collected && !models && out->precedences.length > FEWEST_TO_PRUNE * sizeof(precedence))
        evidence_prune(out);
    free(on.ranks);
    free(on.members);
    free(on.present);
    free(part.files);
    return collected;
}

bool evidence_collect(const dumpi_run *run, evidence *out) {
    *out = (evidence){0};
    return collect(run, NULL, out);
}

bool evidence_add_broken(const dumpi_run *run, clock_model *models, evidence *all) {
    return collect(run, models, all);
}

void evidence_free(evidence *all) {
    buffer_free(&all->hosts);
    buffer_free(&all->precedences);
}
