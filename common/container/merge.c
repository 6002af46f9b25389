#include "container/merge.h"

#include "base/checksum.h"
#include "base/heap.h"
#include "codec/extension.h"
#include "codec/layout.h"

#define WITHIN_ERA ((UINT64_C(1) << BOUNDARY_PATH_SHIFT) - 1)

static boundary boundary_at(const lane *source, uint64_t number) {
    return ((const boundary *)(const void *)source->extension)[-1 - (ptrdiff_t)(number - source->first)];
}

static boundary boundary_before(const lane *source, uint64_t number) {
    return number > source->first ? boundary_at(source, number - 1) : (boundary){0};
}

static uint64_t era_bits(const lane *source) {
    return (uint64_t)(uint16_t)source->wall_era << BOUNDARY_PATH_SHIFT;
}

static stamp time_at(const lane *source, uint64_t number) {
    return (stamp)((boundary_at(source, number).time_and_path & WITHIN_ERA) | era_bits(source));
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
    while (cutoff < INT64_MAX && source.end > source.next && time_at(&source, source.end - 1) > cutoff)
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
    return time_at(source, source->next);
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

/* Puts the paths of the last calls in front of the entries that have come since the first of them. Once a
 * chunk has had paths, all its later calls have them. */
static void close_paths(merger *state, uint64_t body_length) {
    path_column *column = &state->paths;
    memset(column->numbers + column->count, 0, (PATHS_PER_ENTRY - column->count) * sizeof *column->numbers);
    column->is_in_use |= column->numbers[0] || memcmp(column->numbers, column->numbers + 1,
                                                      sizeof column->numbers - sizeof *column->numbers) != 0;
    buffer *entries = &state->extension;
    if (column->count && column->is_in_use && buffer_reserve(entries, PATHS_ENTRY_BOUND)) {
        uint8_t bytes[PATHS_ENTRY_BOUND], *start = entries->bytes + column->entries_length;
        size_t size = (size_t)(paths_encode(bytes, column->numbers, column->count, column->anchor) - bytes);
        memmove(start + size, start, entries->length - column->entries_length);
        memcpy(start, bytes, size);
        entries->length += size;
    }
    column->count = 0;
    column->anchor = (uint32_t)body_length;
    column->entries_length = entries->length;
}

/* The label of the call that an entry holds, or -1. Notes whether the next record depends on the entry. */
SPECIALIZED int review_entry(const uint8_t *head, uint32_t size, uint8_t *qualifies) {
    if (size < ENTRY_HEAD_SIZE + 2 || *head == ENTRY_DEFINITION)
        return -1;
    if (*head == ENTRY_CALL || head[ENTRY_HEAD_SIZE] != DETAIL_SITE)
        *qualifies = MASK_QUALIFIED;
    return *head == ENTRY_CALL ? load_u16(head + ENTRY_HEAD_SIZE) % DUMPI_LABEL_LIMIT : -1;
}

/* Takes the lane's next boundary and those after it up to `until`, as far as the column of paths has room.
 * Returns where their records start. */
static uint8_t *take_run(merger *state, lane *source, stamp until, chunk *piece) {
    uint64_t count = source->end - source->next, room = PATHS_PER_ENTRY - state->paths.count;
    const boundary *first =
        (const boundary *)(const void *)source->extension - (source->next - source->first);
    const boundary *own = first, *last = first - (count < room ? count : room);
    const uint64_t era = era_bits(source);
    uint8_t *body = source->body, qualifies = state->qualifies_next ? MASK_QUALIFIED : 0;
    uint16_t *const first_path = state->paths.numbers + state->paths.count, *path = first_path;
    const boundary from = boundary_before(source, source->next);
    boundary to = from;
    stamp earliest = piece->first_end_ns, latest = piece->last_end_ns;
    unsigned labels = 0;
    do {
        boundary next = own[-1]; /* once, since a truncated .live file turns it to zeros */
        stamp time = (stamp)((next.time_and_path & WITHIN_ERA) | era);
        if (UNLIKELY(time > until) && own != first)
            break;
        earliest = time < earliest ? time : earliest;
        latest = time > latest ? time : latest;
        *path = (uint16_t)((next.time_and_path - era) >> BOUNDARY_PATH_SHIFT);
        int label = -1;
        if (next.extension_end > to.extension_end) {
            label = review_entry(source->extension + to.extension_end, next.extension_end - to.extension_end,
                                 &qualifies);
            to.extension_end = next.extension_end;
        }
        if (LIKELY(next.body_end > to.body_end)) {
            label = load_u16(body + to.body_end) % DUMPI_LABEL_LIMIT;
            if (UNLIKELY(qualifies))
                body[to.body_end + 2] |= qualifies, qualifies = 0;
            to.body_end = next.body_end;
            state->tally[2 * label]++;
        } else if (label >= 0) {
            state->tally[2 * label + 1]++;
        } else {
            continue;
        }
        labels |= (unsigned)label;
        path++;
    } while (--own > last);
    source->next += (uint64_t)(first - own);
    state->tallied_labels |= labels;
    state->qualifies_next = qualifies;
    state->paths.count += (unsigned)(path - first_path);
    if (to.extension_end > from.extension_end)
        append_entries(state, source, from, to, piece->body_length);
    piece->first_end_ns = earliest;
    piece->last_end_ns = latest;
    piece->calls += (uint64_t)(path - first_path);
    piece->body_length += to.body_end - from.body_end;
    if (state->paths.count == PATHS_PER_ENTRY)
        close_paths(state, piece->body_length);
    return body + from.body_end;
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
    state->qualifies_next |= piece.cpu_era != state->cpu_era || piece.wall_era != state->wall_era;
    state->cpu_era = piece.cpu_era;
    state->wall_era = piece.wall_era;
    state->paths = (path_column){0};
    uint8_t *body = NULL;
    if (waiting.count == 1) {
        body = take_run(state, earliest, INT64_MAX, &piece); /* the usual case: no copy */
        while (earliest->next < earliest->end)
            take_run(state, earliest, INT64_MAX, &piece);
    } else {
        interleave(state, lanes, &waiting, &piece);
        body = state->body.bytes;
    }
    close_paths(state, piece.body_length);
    if (state->body.failed || state->extension.failed)
        return MERGE_NO_MEMORY;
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
