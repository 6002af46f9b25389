/* Entering a trace in the middle. */
#include "trace/trace.h"

#include "base/error.h"
#include "trace/start_up.h"

enum { CALLS_PER_BOOKMARK = 4096, CALLS_BEFORE_INIT = 4096 };

/* A place between two calls from which reading can go on. */
typedef struct bookmark {
    size_t chunk;    /* in a trace of chunks */
    uint64_t offset; /* in any other; 0 for the start */
    uint64_t number;
    unwrapper cpu, wall;
    bool finalized;
} bookmark;

/* Which call is wanted. */
typedef struct goal {
    bool by_time;
    int64_t time_ns;
    uint64_t number;
} goal;

static int64_t in_view(const dumpi_trace *trace, int64_t local_ns) {
    return trace->corrects ? clock_correct(&trace->clock, local_ns) : local_ns;
}

static bool may_hold(const dumpi_trace *trace, goal wanted, uint64_t first_call, uint64_t calls,
                     int64_t last_end_ns) {
    return calls && (wanted.by_time ? in_view(trace, last_end_ns) >= wanted.time_ns
                                    : first_call + calls > wanted.number);
}

static const chunk *chunk_at(const dumpi_trace *trace, size_t index) {
    return &supply_place(&trace->chunks, index)->piece;
}

/* Calls that never returned are under way at any later time. They are chunks of their own at the end or, in a
 * copy of a trace, the end of the last chunk. */
static size_t first_chunk_for(const dumpi_trace *trace, goal wanted) {
    size_t limit = trace->chunks.count, index = 0;
    while (wanted.by_time && limit && !chunk_at(trace, limit - 1)->body_length &&
           chunk_at(trace, limit - 1)->calls == 1)
        limit--;
    while (wanted.by_time && limit && !chunk_at(trace, --limit)->calls)
        continue;
    for (; index < limit; index++) {
        const chunk *piece = chunk_at(trace, index);
        if (may_hold(trace, wanted, piece->first_call, piece->calls, piece->last_end_ns))
            break;
    }
    return index;
}

static bookmark at_chunk(const dumpi_trace *trace, size_t index) {
    const dumpi_trace_info *info = &trace->info;
    return (bookmark){.chunk = index,
                      .number = index < trace->chunks.count ? chunk_at(trace, index)->first_call
                                                            : info->first_call + (uint64_t)info->calls};
}

/* Any time of the era is near enough to its middle not to look like a wrap. */
static unwrapper in_era(int32_t bias, int16_t era) {
    return (unwrapper){.shift_ns = era * ERA_NS,
                       .latest_ns = bias * NS_PER_SECOND + era * ERA_NS + ERA_NS / 2};
}

static bookmark at_packet(const dumpi_trace *trace, goal wanted) {
    const catalog *all = &trace->bin.packed->packets;
    const packet *found = NULL;
    for (size_t i = 0; i < all->count; i++) {
        const packet *item = catalog_at(all, i);
        if ((item->flags & (PACKET_CHUNK | PACKET_CONTINUES)) == PACKET_CHUNK) {
            /* What is wanted may have been lost, and reading then says so. */
            bool follows_loss = found && item[-1].flags & PACKET_LOST;
            bool is_past =
                wanted.by_time ? item->first_end_ns > wanted.time_ns : item->first_call > wanted.number;
            if (follows_loss && is_past)
                break;
            found = item;
        }
        if (item->flags & PACKET_CHUNK &&
            may_hold(trace, wanted, item->first_call, item->calls, item->last_end_ns))
            break;
    }
    if (!found || found->offset <= trace->window.rules.first)
        return (bookmark){0};
    return (bookmark){.offset = found->offset,
                      .number = found->first_call,
                      .cpu = in_era(trace->info.cpu_bias, found->cpu_era),
                      .wall = in_era(trace->info.wall_bias, found->wall_era)};
}

static bookmark bookmark_before(const dumpi_trace *trace, goal wanted) {
    if (trace->chunked)
        return at_chunk(trace, first_chunk_for(trace, wanted));
    /* What a cut file of ours can vouch for depends on all records before. */
    return trace->bin.packed && !trace->window.rules.stop_at_qualified ? at_packet(trace, wanted)
                                                                       : (bookmark){0};
}

static void go_to(dumpi_trace *trace, const bookmark *place) {
    dumpi_trace_rewind(trace);
    trace->walk.next_chunk = place->chunk;
    if (!place->offset)
        return;
    window_enter(&trace->window, place->offset);
    trace->window.finalized = place->finalized;
    trace->mender.cpu = place->cpu;
    trace->mender.wall = place->wall;
}

static void pass_object(void *context, const dumpi_definition *definition) {
    const walk *place = context;
    if (definition->kind != DUMPI_KIND_REQUEST)
        place->on_definition(place->context, definition);
}

static bool is_checkpoint(const dumpi_trace *trace, size_t index) {
    return chunk_at(trace, index)->flags & CHUNK_CHECKPOINT;
}

/* A checkpoint may miss what the call just after it frees, so one right before `end` is passed over. */
static size_t checkpoint_before(const dumpi_trace *trace, size_t end) {
    size_t index = end > 2 ? end - 2 : 0;
    while (index && !is_checkpoint(trace, index))
        index--;
    return index;
}

/* Those of the chunks before `start` have been passed already. */
static dumpi_result pass_definitions(dumpi_trace *trace, size_t start, size_t end, dumpi_error *err) {
    buffer bytes = {0};
    dumpi_result result = DUMPI_OK;
    size_t checkpoint = checkpoint_before(trace, end);
    for (size_t index = start <= end && start > checkpoint ? start : checkpoint; index < end; index++) {
        dumpi_result outcome = walk_chunk_definitions(&trace->chunks, index, &bytes, pass_object,
                                                      &trace->walk, result ? NULL : err);
        result = result ? result : outcome;
    }
    buffer_free(&bytes);
    return result;
}

/* Goes to the bookmark and on to call `*number`, which gets the number that was reached. */
static dumpi_result arrive(dumpi_trace *trace, const bookmark *place, uint64_t *number, dumpi_error *err) {
    dumpi_result lost = trace->chunked && trace->walk.on_definition
                            ? pass_definitions(trace, 0, place->chunk, err)
                            : DUMPI_OK;
    go_to(trace, place);
    dumpi_result result = DUMPI_OK;
    uint64_t reached = place->number;
    const dumpi_call *call;
    while (reached < *number && (result = dumpi_trace_next(trace, &call, err)) == DUMPI_OK)
        reached++;
    *number = reached;
    return result && result != DUMPI_END ? result : lost;
}

dumpi_result dumpi_trace_seek_call(dumpi_trace *trace, uint64_t number, dumpi_error *err) {
    bookmark place = bookmark_before(trace, (goal){.number = number});
    return arrive(trace, &place, &number, err);
}

/* The stored view's times wrap, so this has those of the local view instead. */
static dumpi_trace *open_scout(const dumpi_trace *trace) {
    dumpi_trace *scout = trace_open_twin(trace);
    if (scout) {
        scout->decoder.stored = scout->mends = false;
        scout->unwraps = trace->info.flags & DUMPI_TRACE_CLASSIC_VALUES;
    }
    return scout;
}

static bool is_under_way_from(const dumpi_call *call, int64_t time_ns) {
    return call->flags & DUMPI_IS_UNFINISHED || (call->mask & DUMPI_HAS_WALL_TIME && call->end_ns >= time_ns);
}

/* It stops short of a failure, so that the caller meets that too. */
static uint64_t scout_for(dumpi_trace *scout, int64_t time_ns, bookmark *place) {
    go_to(scout, place);
    const dumpi_call *call;
    for (uint64_t number = place->number;; number++) {
        if (!scout->chunked && number - place->number == CALLS_PER_BOOKMARK && !scout->window.done)
            *place = (bookmark){0,
                                window_position(&scout->window),
                                number,
                                scout->mender.cpu,
                                scout->mender.wall,
                                scout->window.finalized};
        if (dumpi_trace_next(scout, &call, NULL) != DUMPI_OK || is_under_way_from(call, time_ns))
            return number;
    }
}

dumpi_result dumpi_trace_seek_time(dumpi_trace *trace, int64_t time_ns, uint64_t *number, dumpi_error *err) {
    dumpi_trace *scout = open_scout(trace);
    if (!scout)
        return error_no_memory(err);
    bookmark place = bookmark_before(trace, (goal){.by_time = true, .time_ns = time_ns});
    uint64_t found = scout_for(scout, time_ns, &place);
    trace_close_twin(scout);
    dumpi_result result = arrive(trace, &place, &found, err);
    if (number)
        *number = found;
    return result;
}

uint64_t trace_begin_at_checkpoint(dumpi_trace *trace, int64_t time_ns) {
    if (!trace->chunked || !trace->chunks.count)
        return 0;
    size_t index =
        checkpoint_before(trace, first_chunk_for(trace, (goal){.by_time = true, .time_ns = time_ns}));
    trace->walk.first_chunk = index;
    dumpi_trace_rewind(trace);
    return chunk_at(trace, index)->first_call - trace->info.first_call;
}

static size_t first_chunk_from(const dumpi_trace *trace, uint64_t number) {
    size_t low = 0, high = trace->chunks.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (chunk_at(trace, middle)->first_call < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool dumpi_trace_limit(dumpi_trace *trace, uint64_t first, uint64_t end) {
    if (!trace->chunked || trace->unwraps)
        return false;
    size_t known = trace->walk.is_limited && trace->walk.next_chunk == trace->walk.first_chunk
                       ? trace->walk.first_chunk
                       : 0;
    trace->walk.first_chunk = first_chunk_from(trace, first);
    trace->walk.end_chunk = first_chunk_from(trace, end);
    trace->walk.is_limited = end != UINT64_MAX;
    /* Damage in earlier chunks is for their own span to report. */
    if (trace->walk.on_definition)
        (void)pass_definitions(trace, known, trace->walk.first_chunk, NULL);
    dumpi_trace_rewind(trace);
    return true;
}

/* ---- Knowing when to stop ---- */

/* The thread that started MPI, if no other may make calls that wait; else -1. */
static int64_t find_sole_thread(const dumpi_trace *trace) {
    dumpi_trace *scout = open_scout(trace);
    if (scout)
        go_to(scout, &(bookmark){0});
    int64_t thread = -1;
    const dumpi_call *call;
    for (int i = 0; scout && i < CALLS_BEFORE_INIT && dumpi_trace_next(scout, &call, NULL) == DUMPI_OK; i++) {
        if (call->signature->role != DUMPI_ROLE_INIT)
            continue;
        if (start_up_thread_level(trace, call) <= THREAD_FUNNELED)
            thread = call->thread;
        break;
    }
    trace_close_twin(scout);
    return thread;
}

/* The offset in the main stream, and in the extension stream, of the end of what may begin by `time_ns`. */
static void find_horizon(dumpi_trace *trace, int64_t time_ns) {
    const catalog *all = &trace->bin.packed->packets;
    /* A packet knows when its first call began, but not when that call's fold did. */
    bool may_have_folds = trace->chunked && (trace->folded.length || !trace->counts.length);
    int64_t lead_ns = may_have_folds ? DUMPI_LONGEST_FOLD_NS : 0;
    size_t end = all->count;
    for (; end; end--) {
        const packet *item = catalog_at(all, end - 1);
        if (item->flags & PACKET_LOST ||
            (item->calls && (item->first_start_ns == INT64_MIN ||
                             in_view(trace, time_since(item->first_start_ns, lead_ns)) <= time_ns)))
            break;
    }
    const packet *last = catalog_at(all, end ? end - 1 : 0);
    trace->horizon.time_ns = time_ns;
    trace->horizon.is_known = true;
    trace->horizon.offset = last->offset + last->length;
    trace->horizon.entries_offset = all->split + last->entries_offset + last->entries_length;
}

static bool is_past_horizon(dumpi_trace *trace, int64_t time_ns) {
    if (!trace->horizon.is_known || trace->horizon.time_ns != time_ns)
        find_horizon(trace, time_ns);
    if (!trace->chunked)
        return window_position(&trace->window) >= trace->horizon.offset;
    const chunk *piece = trace->walk.next_chunk ? chunk_at(trace, trace->walk.next_chunk - 1) : NULL;
    return piece && piece->body_offset >= trace->horizon.offset &&
           piece->extension_offset >= trace->horizon.entries_offset;
}

/* The records of a file that was too damaged to be split into chunks have no times in their packets. */
static bool has_timed_packets(const dumpi_trace *trace) {
    const image *packed = trace->bin.packed;
    return packed && !trace->shot && packed->packets.count > 1 &&
           catalog_at(&packed->packets, 1)->flags & PACKET_CHUNK;
}

bool dumpi_trace_is_past(dumpi_trace *trace, int64_t time_ns) {
    if (has_timed_packets(trace))
        return is_past_horizon(trace, time_ns);
    if (!trace->horizon.is_known) {
        trace->horizon.is_known = true;
        trace->horizon.sole_thread = find_sole_thread(trace);
    }
    const dumpi_call *call = &trace->decoder.call;
    return call->signature && call->thread == trace->horizon.sole_thread && !call->depth &&
           call->signature->role != DUMPI_ROLE_ENTER && call->signature->role != DUMPI_ROLE_EXIT &&
           call->mask & DUMPI_HAS_WALL_TIME && call->start_ns > time_ns;
}
