#include "analysis/code/stretches.h"

#include "lib/path.h"
#include <stdlib.h>

enum { SHORTEST_SLOW_NS = 1000000, LONGEST_FLUSH_NS = 20000000 };

/* ---- Keys ---- */

static uint64_t mix(uint64_t hash, uint64_t more) {
    return table_hash(TABLE_KEY((int64_t)hash, (int64_t)more));
}

/* Each process has its own addresses, and each host may have the program in another folder. */
static uint64_t add_site(uint64_t hash, const dumpi_trace *trace, uint64_t site) {
    const dumpi_code_address *code = dumpi_trace_code_address(trace, site);
    if (!code || !*code->file)
        return mix(hash, site);
    return mix(hash, table_hash(table_key_of_text(path_base(code->file))) + code->offset);
}

/* `own` remembers them, and may be NULL. */
// NOLINTNEXTLINE(misc-no-recursion): the reader bounds a path's depth
static uint64_t frame_key(stretches *own, const dumpi_trace *trace, const dumpi_frame *frame) {
    while (own && own->frame_keys.count <= frame->number)
        (void)ARRAY_ADD(own->frame_keys);
    if (own && own->frame_keys.items[frame->number])
        return own->frame_keys.items[frame->number];
    uint64_t key = add_site(frame->caller ? frame_key(own, trace, frame->caller) : 0, trace, frame->site);
    if (own)
        own->frame_keys.items[frame->number] = key;
    return key;
}

static uint64_t place_key(stretches *own, const dumpi_trace *trace, uint32_t path, uint64_t site) {
    const dumpi_frame *frame = path ? dumpi_trace_path(trace, path) : NULL;
    return frame ? frame_key(own, trace, frame) : add_site(0, trace, site);
}

static uint64_t point_key(stretches *own, const dumpi_trace *trace, call_point point) {
    return point.label ? mix(place_key(own, trace, point.path, point.site), point.label) : 0;
}

uint64_t path_key(const dumpi_trace *trace, uint32_t path, uint64_t site) {
    return place_key(NULL, trace, path, site);
}

uint64_t call_point_key(const dumpi_trace *trace, call_point point) {
    return point_key(NULL, trace, point);
}

stretch_key stretches_key_of(stretches *own, stretch *one, const dumpi_trace *trace) {
    if (!one->key.before)
        one->key = (stretch_key){point_key(own, trace, one->after), point_key(own, trace, one->before)};
    return one->key;
}

stretch_key stretch_key_of(stretch *one, const dumpi_trace *trace) {
    return stretches_key_of(NULL, one, trace);
}

/* ---- Sums ---- */

stretches stretches_begin(const dumpi_trace *trace, uint32_t rank) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    return (stretches){.is_on = about->path_count || about->address_count,
                       .most_unsettled_ns = 1 << 30,
                       .rank = rank,
                       .window = {INT64_MIN, INT64_MAX},
                       .positions = TABLE_OF(uint32_t),
                       .cursors = TABLE_OF(stretch_cursor)};
}

void stretches_lend(stretches *own, stretch *room, stretch_tally *tallies, size_t count) {
    own->all.items = room;
    own->tallies.items = tallies;
    own->all.capacity = own->tallies.capacity = count;
    own->is_borrowed = true;
}

static void *copy_of(const void *items, size_t count, size_t size) {
    return memcpy(memory_resize(NULL, count, size), items, count * size);
}

static void leave_borrowed(stretches *own) {
    own->all.items = copy_of(own->all.items, own->all.count, sizeof(stretch));
    own->tallies.items = copy_of(own->tallies.items, own->all.count, sizeof(stretch_tally));
    own->is_borrowed = false;
}

void stretches_free(stretches *own) {
    if (!own->is_borrowed) {
        free(own->all.items);
        free(own->tallies.items);
    }
    free(own->frame_keys.items);
    table_free(&own->positions);
    table_free(&own->cursors);
    *own = (stretches){0};
}

static uint32_t position_of(stretches *own, call_point after, call_point before) {
    uint32_t *position =
        table_at(&own->positions, TABLE_KEY((int64_t)((uint64_t)after.path << 32 | before.path),
                                            (int64_t)after.label << 32 | before.label,
                                            (int64_t)(after.site * 0x9e3779b1 + before.site)));
    if (!*position) {
        if (own->is_borrowed && own->all.count == own->all.capacity)
            leave_borrowed(own);
        *ARRAY_ADD(own->all) = (stretch){before, .after = after,
                                         .is_spin = !memcmp(&after, &before, sizeof after) &&
                                                    call_point_signature(before)->role == DUMPI_ROLE_LOCAL};
        *ARRAY_ADD(own->tallies) = (stretch_tally){
            place_of_call(&(dumpi_call){.site = before.site, .path = before.path}),
            .label = (uint16_t)(before.label - 1), .is_spin = own->all.items[own->all.count - 1].is_spin};
        *position = (uint32_t)own->all.count;
    }
    return *position;
}

static stretch_cursor *cursor_of(stretches *own, uint32_t thread) {
    return thread ? table_at(&own->cursors, TABLE_KEY(thread)) : &own->first_thread;
}

static stretch *settle(stretches *own, uint32_t position) {
    stretch *one = &own->all.items[position - 1];
    stretch_tally *more = &own->tallies.items[position - 1];
    one->count += one->is_spin ? 0 : more->count;
    add_to(&one->ns[STRETCH_WORK], more->work_ns);
    add_to(&one->ns[one->is_spin ? STRETCH_WORK : STRETCH_CALL], more->call_ns);
    add_to(&one->waited_ns, more->waited_ns);
    add_to(&one->bytes, more->bytes);
    more->count = more->work_ns = more->call_ns = more->waited_ns = more->bytes = 0;
    return one;
}

void stretches_settle(stretches *own) {
    for (uint32_t position = 1; position <= own->all.count; position++)
        (void)settle(own, position);
}

static void advance(stretches *own, stretch_cursor *at, const dumpi_call *call) {
    uint32_t last = at->position, next = at->expected;
    const stretch_tally *expected = next ? &own->tallies.items[next - 1] : NULL;
    if (!expected || expected->place != place_of_call(call) || expected->label != call->signature->label)
        next = position_of(own, last ? own->all.items[last - 1].before : (call_point){0},
                           (call_point){call->site, call->path, call->signature->label + 1U});
    if (last)
        own->tallies.items[last - 1].successor = next;
    at->position = next;
    at->expected = own->tallies.items[next - 1].successor;
}

static moment moment_of(const stretches *own, int64_t end_ns, int64_t ns) {
    add_to(&end_ns, own->shift_ns);
    return (moment){own->rank, difference(end_ns, ns), end_ns};
}

stretch *stretches_leave_any(stretches *own, const dumpi_event *event, int64_t ns, int64_t waited_ns) {
    const dumpi_call *call = event->call;
    uint32_t position = cursor_of(own, call->thread)->position;
    if (!position)
        return NULL;
    stretch *one = settle(own, position);
    add_to(&one->ns[one->is_spin ? STRETCH_WORK : STRETCH_CALL], ns);
    add_to(&one->waited_ns, waited_ns);
    add_to(&one->bytes, event->posted_count ? event->posted[0]->sent_bytes : 0);
    if (ns >= WORK_NS) {
        one->longest_call = moment_longer(one->longest_call, moment_of(own, call->end_ns, ns));
        add_to(&one->call_off_cpu_ns, lesser(call_off_cpu_ns(call), ns));
    }
    return one;
}

int64_t stretch_usual_ns(const stretch *one) {
    uint64_t count = one->count - one->slow.count;
    return count ? (int64_t)((uint64_t)span_of(one->slow.ns, stretch_gap_ns(one)) / count) : 0;
}

int64_t stretch_slow_extra_ns(const stretch *one) {
    return span_of((int64_t)((uint64_t)stretch_usual_ns(one) * one->slow.count),
                   span_of(one->slow.off_cpu_ns, one->slow.ns));
}

int64_t stretch_longest_extra_ns(const stretch *one) {
    return span_of(stretch_usual_ns(one), span_of(one->longest_gap.from_ns, one->longest_gap.to_ns));
}

/* For a pass that is counted, after others that took `earlier_ns`. The first has none before it, so the
 * second judges it. */
static void judge_pass(stretch *one, int64_t earlier_ns, int64_t ns, int64_t off_cpu_ns) {
    uint64_t usual_count = one->count - 1 - one->slow.count;
    if (!usual_count)
        return;
    int64_t usual_ns = difference(earlier_ns, one->slow.ns) / (int64_t)usual_count;
    if (ns >= SHORTEST_SLOW_NS && ns / SLOW_FACTOR > usual_ns) {
        one->slow.count++;
        add_to(&one->slow.ns, ns);
        add_to(&one->slow.off_cpu_ns, off_cpu_ns);
    } else if (one->count == 2 && usual_ns >= SHORTEST_SLOW_NS && usual_ns / SLOW_FACTOR > ns) {
        one->slow = (slow_passes){1, usual_ns, one->ns[STRETCH_OFF_CPU], 1};
    }
}

static void count_pass(const stretches *own, stretch *one, int64_t earlier_ns, int64_t end_ns, int64_t ns,
                       int64_t off_cpu_ns) {
    one->count++;
    judge_pass(one, earlier_ns, ns, off_cpu_ns);
    if (ns >= WORK_NS && ns > span_of(one->longest_gap.from_ns, one->longest_gap.to_ns)) {
        one->longest_gap = moment_of(own, lesser(end_ns, own->window.to_ns), ns);
        one->slow.longest_number = one->count;
    }
}

static void end_spin(const stretches *own, stretch *one, int64_t end_ns) {
    int64_t ns = difference(one->ns[STRETCH_WORK], one->spun_ns);
    if (ns)
        count_pass(own, one, one->spun_ns, end_ns, ns, 0);
    one->spun_ns = one->ns[STRETCH_WORK];
}

static void add_gap(const stretches *own, stretch *one, const dumpi_event *event, bool is_between_polls) {
    const dumpi_call *call = event->call;
    int64_t gap_ns = span_of(event->paused_ns, event->gap_ns);
    bool has_cpu = call->mask & DUMPI_HAS_CPU_TIME && gap_ns >= WORK_NS,
         is_sleep = has_cpu && gap_is_sleep(gap_ns, event->cpu_gap_ns);
    if (call->fold || call->signature->role == DUMPI_ROLE_INIT ||
        (is_between_polls && (gap_ns < WORK_NS || is_sleep)))
        gap_ns = 0;
    /* The tracer's writing is not the program's time, but only its being there is known. */
    if (event->follows_flush && one->count && !one->is_spin)
        gap_ns = lesser(gap_ns, greater(stretch_usual_ns(one), span_of(LONGEST_FLUSH_NS, gap_ns)));
    int64_t from_ns = difference(call->start_ns, gap_ns);
    int64_t ns = gap_ns ? span_within(own->window, from_ns, call->start_ns) : 0;
    int64_t off_cpu_ns = has_cpu && !is_sleep ? prorated(span_of(event->cpu_gap_ns, gap_ns), ns, gap_ns) : 0;
    if (!one->is_spin)
        count_pass(own, one, stretch_gap_ns(one), call->start_ns, ns, off_cpu_ns);
    add_to(&one->asleep_ns, is_sleep ? ns : 0);
    add_to(&one->ns[STRETCH_WORK], ns - off_cpu_ns);
    add_to(&one->ns[STRETCH_OFF_CPU], off_cpu_ns);
}

stretch *stretches_enter_any(stretches *own, const dumpi_event *event) {
    const dumpi_call *call = event->call;
    stretch_cursor *at = cursor_of(own, call->thread);
    uint32_t last = at->position;
    advance(own, at, call);
    if (last && last != at->position && own->tallies.items[last - 1].is_spin)
        end_spin(own, settle(own, last), difference(call->start_ns, event->gap_ns));
    stretch *one = settle(own, at->position);
    bool is_poll = call->signature->poll_param >= 0, is_local = call->signature->role == DUMPI_ROLE_LOCAL,
         was_polling = at->is_polling;
    at->is_polling = is_poll ? dumpi_call_is_failed_poll(call) : was_polling && is_local;
    if (call->start_ns < own->window.from_ns || difference(call->start_ns, event->gap_ns) > own->window.to_ns)
        return one;
    add_gap(own, one, event, was_polling && (is_poll || is_local));
    return one;
}

/* ---- Totals ---- */

static bool has_polled(const dumpi_totals *totals) {
    const dumpi_total_thread *thread;
    for (size_t i = 0; (thread = dumpi_totals_thread_at(totals, i)); i++)
        if (thread->idle_ns || thread->doubtful_ns)
            return true;
    return false;
}

void stretches_add_totals(stretches *own, const dumpi_totals *totals) {
    bool is_poller = has_polled(totals);
    const dumpi_total_row *row;
    for (size_t i = 0; own->is_on && (row = dumpi_totals_row_at(totals, i)); i++) {
        const dumpi_signature *signature = row->signature;
        if (is_region_edge(signature) || signature->role == DUMPI_ROLE_INIT || row->count <= row->nested)
            continue;
        uint32_t position =
            position_of(own, (call_point){0}, (call_point){row->site, row->path, signature->label + 1U});
        stretch *one = &own->all.items[position - 1];
        one->count += row->count;
        add_to(&one->ns[STRETCH_CALL], is_setup(signature) ? 0 : span_of(row->nested_ns, row->time_ns));
        add_to(&one->bytes, row->bytes_sent);
        bool is_mostly_polls = row->failed_polls > row->count / 2;
        int64_t gap_ns = span_of(is_mostly_polls ? row->asleep_ns : 0, row->before_ns);
        if ((is_mostly_polls || (is_poller && signature->role == DUMPI_ROLE_LOCAL)) &&
            (uint64_t)gap_ns / row->count < WORK_NS)
            continue;
        add_to(&one->asleep_ns, is_mostly_polls ? 0 : row->asleep_ns);
        add_to(&one->ns[STRETCH_WORK], span_of(row->off_cpu_ns, gap_ns));
        add_to(&one->ns[STRETCH_OFF_CPU], lesser(row->off_cpu_ns, gap_ns));
    }
}
