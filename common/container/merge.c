#include "container/merge.h"

#include "base/checksum.h"
#include "base/heap.h"
#include "codec/fold.h"
#include "codec/prefix_decode.h"

static boundary boundary_at(const lane *source, uint64_t number) {
    return ((const boundary *)(const void *)source->extension)[-1 - (ptrdiff_t)(number - source->first)];
}

static boundary boundary_before(const lane *source, uint64_t number) {
    return number > source->first ? boundary_at(source, number - 1) : (boundary){0};
}

static stamp time_at(const lane *source, uint64_t number) {
    uint64_t within_era = boundary_at(source, number).time_and_path % (UINT64_C(1) << BOUNDARY_PATH_SHIFT);
    return (stamp)(within_era | (uint64_t)(uint16_t)source->wall_era << BOUNDARY_PATH_SHIFT);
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

/* Puts the paths of the last calls in front of the entries that have come since the first of them. That needs
 * no entry if they all have the one path that all of the last 256 had. */
static void close_paths(merger *state, uint64_t body_length) {
    path_column *column = &state->paths;
    uint8_t bytes[PATHS_ENTRY_BOUND];
    size_t size = 0;
    int32_t only = column->count && paths_are_same(column->numbers, column->count) ? *column->numbers : -1;
    if (column->count && (only < 0 || only != column->only_before))
        size = (size_t)(paths_encode(bytes, column->numbers, column->count, column->anchor) - bytes);
    column->only_before = only;
    buffer *entries = &state->extension;
    if (size && buffer_reserve(entries, size)) {
        uint8_t *start = entries->bytes + column->entries_length;
        memmove(start + size, start, entries->length - column->entries_length);
        memcpy(start, bytes, size);
        entries->length += size;
    }
    column->count = 0;
    column->anchor = (uint32_t)body_length;
    column->entries_length = entries->length;
}

/* Consecutive boundaries of one lane. */
typedef struct run {
    const boundary *first, *last; /* just above the first, and the last */
    boundary from, to;
} run;

/* Flags the record at `anchor` as one that does not tell the whole truth by itself, or else the next to come.
 */
SPECIALIZED void qualify(merger *state, uint8_t *body, uint32_t anchor, uint32_t body_end) {
    state->qualifies_next = anchor + PREFIX_LEAST > body_end;
    if (!state->qualifies_next)
        body[anchor + PREFIX_MASK_AT] |= MASK_QUALIFIED;
}

/* Counts the calls of the fold at `head`, and returns where the next entry would begin. */
NOT_INLINED static const uint8_t *review_fold(merger *state, const uint8_t *head, const uint8_t *end) {
    cursor in = {head, end, false};
    entry found;
    decoded_fold fold;
    if (!entry_next(&in, &found) || !fold_decode(found.payload, &fold))
        return end;
    if (!state->has_folds)
        memset(state->folded, 0, sizeof state->folded);
    state->has_folds = true;
    for (size_t i = 0; i < fold.shown.part_count; i++)
        state->folded[fold.parts[i].signature->label] += fold.parts[i].count;
    return in.at;
}

static unsigned entry_type_at(const uint8_t *head, const uint8_t *end) {
    return end - head < ENTRY_HEAD_SIZE + 2 ? 0 : *head;
}

/* Counts the calls, and appends their paths to the column. Returns how many they are. A truncated .live file
 * turns to zeros at any moment, so nothing is read twice. */
SPECIALIZED unsigned review_calls(merger *state, const lane *source, const run *taken, bool has_entries) {
    uint8_t *body = source->body;
    uint16_t *const first_path = state->paths.numbers + state->paths.count, *path = first_path;
    uint32_t body_end = taken->from.body_end, extension_end = taken->from.extension_end;
    unsigned labels = 0;
#pragma GCC unroll 4
    for (const boundary *own = taken->first - 1, *last = taken->last; own >= last; own--) {
        *path = (uint16_t)(own->time_and_path >> BOUNDARY_PATH_SHIFT);
        uint32_t own_body_end = own->body_end, own_extension_end = own->extension_end;
        if (has_entries && own_extension_end > extension_end) {
            const uint8_t *head = source->extension + extension_end,
                          *end = source->extension + own_extension_end;
            unsigned type = entry_type_at(head, end);
            extension_end = own_extension_end;
            if (UNLIKELY(type == ENTRY_FOLD)) {
                qualify(state, body, body_end, taken->to.body_end);
                head = review_fold(state, head, end);
                type = entry_type_at(head, end);
            }
            if (type == ENTRY_CALL || (type == ENTRY_AMENDMENT && head[ENTRY_HEAD_SIZE] != DETAIL_SITE))
                qualify(state, body, body_end, taken->to.body_end);
            if (type == ENTRY_CALL && own_body_end <= body_end) {
                unsigned label = load_u16(head + ENTRY_HEAD_SIZE) % DUMPI_LABEL_LIMIT;
                state->tally[2 * label + 1]++;
                labels |= label;
                path++;
            }
        }
        if (!has_entries || own_body_end > body_end) {
            size_t label = load_u16(body + body_end) % DUMPI_LABEL_LIMIT;
            body_end = own_body_end;
            state->tally[2 * label]++;
            labels |= (unsigned)label;
            path++;
        }
    }
    state->tallied_labels |= labels;
    for (uint16_t *each = first_path; source->wall_era && each < path; each++)
        *each = (uint16_t)(*each - (uint16_t)source->wall_era);
    return (unsigned)(path - first_path);
}

/* Takes the lane's next boundary and those after it up to `until`, as far as the column of paths has room.
 * Returns where their records start. */
static uint8_t *take_run(merger *state, lane *source, stamp until, chunk *piece) {
    uint64_t left = source->end - source->next, room = PATHS_PER_ENTRY - state->paths.count;
    uint64_t most = left < room ? left : room, count = until == INT64_MAX ? most : 1;
    while (count < most && time_at(source, source->next + count) <= until)
        count++;
    run taken = {.first = (const boundary *)(const void *)source->extension - (source->next - source->first),
                 .from = boundary_before(source, source->next),
                 .to = boundary_at(source, source->next + count - 1)};
    taken.last = taken.first - count;
    /* Where they are in order, the first and the last are enough. */
    uint64_t stride = state->is_in_order && count > 1 ? count - 1 : 1;
    for (uint64_t i = 0; i < count; i += stride) {
        stamp time = time_at(source, source->next + i);
        piece->first_end_ns = time < piece->first_end_ns ? time : piece->first_end_ns;
        piece->last_end_ns = time > piece->last_end_ns ? time : piece->last_end_ns;
    }
    source->next += count;
    if (taken.to.body_end < taken.from.body_end || taken.to.extension_end < taken.from.extension_end)
        taken.to = taken.from;
    if (state->qualifies_next)
        qualify(state, source->body, taken.from.body_end, taken.to.body_end);
    bool has_entries = taken.to.extension_end > taken.from.extension_end;
    unsigned calls =
        has_entries ? review_calls(state, source, &taken, true) : review_calls(state, source, &taken, false);
    if (has_entries)
        append_entries(state, source, taken.from, taken.to, piece->body_length);
    piece->calls += calls;
    piece->body_length += taken.to.body_end - taken.from.body_end;
    if ((state->paths.count += calls) == PATHS_PER_ENTRY)
        close_paths(state, piece->body_length);
    return source->body + taken.from.body_end;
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
        const uint8_t *records = take_run(state, source, second_time(lanes, waiting), piece);
        buffer_append(&state->body, records, (size_t)piece->body_length - state->body.length);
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
    state->has_folds = false;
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
    *out = (batch){piece,
                   body,
                   state->extension.bytes,
                   state->tally,
                   tally_length(state),
                   state->has_folds ? state->folded : NULL};
    return MERGE_BATCH;
}

void merger_free(merger *state) {
    buffer_free(&state->heap_items);
    buffer_free(&state->body);
    buffer_free(&state->extension);
}
