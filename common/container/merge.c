#include "container/merge.h"

#include "base/checksum.h"
#include "base/heap.h"
#include "codec/extension.h"
#include "codec/layout.h"

static boundary boundary_at(const lane *source, uint64_t number) {
    return ((const boundary *)(const void *)source->extension)[-1 - (ptrdiff_t)(number - source->first)];
}

static boundary boundary_before(const lane *source, uint64_t number) {
    return number > source->first ? boundary_at(source, number - 1) : (boundary){0};
}

// NOLINTNEXTLINE(readability-non-const-parameter): merging sets flags in the records
lane lane_of(stage_status *status, uint8_t *memory, stamp cutoff) {
    lane source = {.body = memory,
                   .extension = memory + status->body_capacity,
                   .first = atomic_load(&status->first),
                   .next = atomic_load(&status->flushed),
                   .end = atomic_load_explicit(&status->state, memory_order_acquire) >> STAGE_DEPTH_BITS,
                   .id = status->id,
                   .cpu_era = status->cpu_era,
                   .wall_era = status->wall_era,
                   .status = status};
    source.next = source.next > source.first ? source.next : source.first;
    while (cutoff < INT64_MAX && source.end > source.next &&
           boundary_at(&source, source.end - 1).time > cutoff)
        source.end--;
    return source;
}

bool lane_is_sound(const lane *source) {
    uint32_t capacity = source->status->body_capacity;
    if (capacity % sizeof(boundary) || source->end < source->first ||
        source->end - source->first > capacity / sizeof(boundary))
        return false;
    for (uint64_t number = source->first; number < source->end; number++) {
        boundary before = boundary_before(source, number), own = boundary_at(source, number);
        uint32_t length = own.body_end - before.body_end;
        if (own.body_end < before.body_end || own.body_end > capacity || (length > 0 && length < 3) ||
            own.extension_end < before.extension_end ||
            own.extension_end > source->status->extension_capacity)
            return false;
    }
    return true;
}

static stamp next_time(const lane *source) {
    return boundary_at(source, source->next).time;
}

static void append_entries(merger *state, const lane *source, boundary from, boundary to,
                           uint64_t body_length) {
    size_t start = state->extension.length;
    buffer_append(&state->extension, source->extension + from.extension_end,
                  to.extension_end - from.extension_end);
    if (state->extension.failed || body_length == from.body_end)
        return;
    uint8_t *head = state->extension.bytes + start;
    cursor in = cursor_over(head, state->extension.length - start);
    for (entry next; entry_next(&in, &next); head += in.at - head)
        put_u32(head + ENTRY_ANCHOR_AT, (uint32_t)(next.anchor - from.body_end + body_length));
}

/* Takes the lane's next boundary and those after it up to `until`. Returns where their records start. */
static uint8_t *take_run(merger *state, lane *source, stamp until, chunk *piece) {
    const boundary *boundaries = (const boundary *)(const void *)source->extension;
    const boundary *first = boundaries - (source->next - source->first),
                   *last = boundaries - (source->end - source->first);
    const boundary *own = first;
    const uint8_t *body = source->body;
    boundary from = boundary_before(source, source->next);
    stamp earliest = piece->first_end_ns, latest = piece->last_end_ns;
    uint32_t body_end = from.body_end, calls = 0, labels = 0;
    do {
        own--;
        uint32_t own_end = own->body_end;
        if (LIKELY(own_end > body_end)) {
            unsigned label = load_u16(body + body_end) % DUMPI_LABEL_LIMIT;
            body_end = own_end;
            state->tally[2 * label]++;
            labels |= label;
            calls++;
        }
        earliest = own->time < earliest ? own->time : earliest;
        latest = own->time > latest ? own->time : latest;
    } while (own > last && own[-1].time <= until);
    source->next += (uint64_t)(first - own);
    state->tallied_labels |= labels;
    boundary to = *own; /* once, since a truncated .live file turns it to zeros */
    if (to.extension_end > from.extension_end)
        append_entries(state, source, from, to, piece->body_length);
    piece->first_end_ns = earliest;
    piece->last_end_ns = latest;
    piece->calls += calls;
    piece->body_length += body_end - from.body_end;
    return source->body + from.body_end;
}

static void qualify(merger *state, uint8_t *body, const chunk *piece, uint64_t anchor) {
    state->qualifies_next = anchor + 3 > piece->body_length;
    if (!state->qualifies_next)
        body[anchor + 2] |= MASK_QUALIFIED;
}

/* Counts the extension's calls, and flags the records that do not tell the whole truth by themselves. */
static void review_entries(merger *state, uint8_t *body, chunk *piece) {
    if (state->qualifies_next || piece->cpu_era != state->cpu_era || piece->wall_era != state->wall_era)
        qualify(state, body, piece, 0);
    state->cpu_era = piece->cpu_era;
    state->wall_era = piece->wall_era;
    cursor in = cursor_over(state->extension.bytes, state->extension.length);
    for (entry next; entry_next(&in, &next);) {
        if (next.type == ENTRY_CALL) {
            unsigned label = cursor_u16(&next.payload) % DUMPI_LABEL_LIMIT;
            state->tally[2 * label + 1]++;
            state->tallied_labels |= label;
            piece->calls++;
        }
        if (next.type == ENTRY_CALL ||
            (next.type == ENTRY_AMENDMENT && cursor_varint(&next.payload) != DETAIL_SITE))
            qualify(state, body, piece, next.anchor);
    }
}

/* When the earliest lane has to give way. */
static stamp second_time(const lane *lanes, const heap *waiting) {
    stamp left = waiting->count > 1 ? next_time(&lanes[waiting->items[1].index]) : INT64_MAX,
          right = waiting->count > 2 ? next_time(&lanes[waiting->items[2].index]) : INT64_MAX;
    return left < right ? left : right;
}

static bool continues(const lane *source, const chunk *piece) {
    return source->cpu_era == piece->cpu_era && source->wall_era == piece->wall_era &&
           piece->body_length < STAGE_LARGEST;
}

/* Copies the lanes' records to the merger's body in the order of time, until the chunk has to end. */
static void interleave(merger *state, lane *lanes, heap *waiting, chunk *piece) {
    while (waiting->count && !state->body.failed) {
        lane *source = &lanes[waiting->items[0].index];
        if (!continues(source, piece))
            return;
        const uint8_t *run = take_run(state, source, second_time(lanes, waiting), piece);
        buffer_append(&state->body, run, (size_t)piece->body_length - state->body.length);
        if (source->next < source->end)
            heap_set_key(waiting, 0, heap_key_of_signed(next_time(source)));
        else
            heap_remove(waiting, 0);
    }
}

static unsigned tally_length(const merger *state) {
    return 2 * (state->tallied_labels + 1);
}

merge_result merge_next(merger *state, lane *lanes, size_t count, batch *out) {
    /* A single thread's flush allocates nothing for this. */
    heap_item only;
    buffer_clear(&state->heap_items);
    heap waiting = {.items =
                        count > 1 ? (void *)buffer_reserve(&state->heap_items, count * sizeof only) : &only};
    if (!waiting.items)
        return MERGE_NO_MEMORY;
    for (uint32_t i = 0; i < count; i++)
        if (lanes[i].next < lanes[i].end)
            heap_add(&waiting, i, heap_key_of_signed(next_time(&lanes[i])));
    if (!waiting.count)
        return MERGE_DONE;
    buffer_clear(&state->body);
    buffer_clear(&state->extension);
    memset(state->tally, 0, tally_length(state) * sizeof *state->tally);
    state->tallied_labels = 0;
    lane *earliest = &lanes[waiting.items[0].index];
    /* The times are stamps until the end. */
    chunk piece = {.first_end_ns = INT64_MAX,
                   .last_end_ns = INT64_MIN,
                   .cpu_era = earliest->cpu_era,
                   .wall_era = earliest->wall_era};
    uint8_t *body = NULL;
    if (waiting.count == 1) {
        body = take_run(state, earliest, INT64_MAX, &piece); /* the usual case: no copy */
    } else {
        interleave(state, lanes, &waiting, &piece);
        body = state->body.bytes;
    }
    if (state->body.failed || state->extension.failed)
        return MERGE_NO_MEMORY;
    review_entries(state, body, &piece);
    piece.first_end_ns = stamp_in_ns(piece.first_end_ns, state->wall_bias);
    piece.last_end_ns = stamp_in_ns(piece.last_end_ns, state->wall_bias);
    piece.extension_length = state->extension.length;
    piece.body_checksum = checksum_of(body, (size_t)piece.body_length);
    piece.extension_checksum = checksum_of(state->extension.bytes, state->extension.length);
    *out = (batch){piece, body, state->extension.bytes, state->tally, tally_length(state)};
    return MERGE_BATCH;
}

void merger_free(merger *state) {
    buffer_free(&state->heap_items);
    buffer_free(&state->body);
    buffer_free(&state->extension);
}
