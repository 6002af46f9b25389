#include "container/open_fold.h"

#include "codec/fold.h"
#include "codec/prefix_decode.h"
#include "container/stage.h"

/* A stage's buffer, and where its committed part ends. */
typedef struct tail {
    stage_status *status;
    uint8_t *body, *extension;
    uint64_t count; /* of boundaries */
} tail;

unsigned open_fold_held(const open_fold *fold, uint64_t state) {
    if (fold->number != state >> STAGE_DEPTH_BITS || fold->poll.readings > FOLD_MOST_READINGS)
        return 0;
    return (fold->poll.place != 0) + (unsigned)fold->poll.readings;
}

record_room open_fold_bound(record_room model) {
    enum { HELD = 1 + FOLD_MOST_READINGS };
    return (record_room){HELD * (model.body + sizeof(boundary)), HELD * model.extension + FOLD_BOUND};
}

static boundary *boundary_at(const tail *end, uint64_t index) {
    return (boundary *)(void *)end->extension - 1 - index;
}

static boundary boundary_before(const tail *end, uint64_t index) {
    return index ? *boundary_at(end, index - 1) : (boundary){0};
}

static stamp shifted(stamp time, int64_t by) {
    return (stamp)((uint64_t)time + (uint64_t)by);
}

/* 0 for a clock that the records do not have. */
static int64_t if_recorded(bool is_recorded, int64_t ns) {
    return is_recorded && ns > 0 && ns <= INT32_MAX * INT64_C(16) ? ns : 0;
}

/* Writes nothing if no call has been folded. */
static uint8_t *put_fold(uint8_t *at, const open_fold *open, unsigned mask, uint32_t anchor) {
    const bool wall = mask & DUMPI_HAS_WALL_TIME, cpu = mask & DUMPI_HAS_CPU_TIME;
    const fold_span *span = &open->span;
    dumpi_fold_part parts[DUMPI_MAX_FOLD_PARTS];
    stamp cpu_to = shifted(open->poll.wall_start, open->poll.cpu_at_start);
    dumpi_fold fold = {.span_ns = if_recorded(wall, stamp_since(open->poll.wall_start, span->wall_from)),
                       .cpu_span_ns = if_recorded(cpu, stamp_since(cpu_to, span->cpu_from)),
                       .long_gap_ns = if_recorded(wall, span->long_gap_ns),
                       .long_gap_cpu_ns = if_recorded(cpu && wall, span->long_gap_cpu_ns),
                       .parts = parts};
    for (size_t i = 0; i < span->part_count && i < DUMPI_MAX_FOLD_PARTS; i++) {
        const fold_part_sums *sums = &open->parts[i];
        const dumpi_signature *signature = dumpi_signature_of((uint16_t)sums->label);
        if (sums->count <= 0 || sums->count > INT32_MAX || !fold_admits(signature))
            continue;
        parts[fold.part_count++] =
            (dumpi_fold_part){signature,
                              0,
                              (uint16_t)sums->path,
                              (uint64_t)sums->count,
                              if_recorded(wall, sums->time_ns),
                              if_recorded(cpu, shifted(sums->time_ns, sums->cpu_excess_ns)),
                              if_recorded(wall, sums->longest_ns)};
        fold.polls += signature->poll_param >= 0 ? (uint64_t)sums->count : 0;
    }
    fold.long_gaps = (uint64_t)if_recorded(wall, span->long_gaps);
    fold.long_gaps = fold.long_gaps <= fold.polls ? fold.long_gaps : fold.polls + 1;
    return fold.part_count ? fold_encode(at, &fold, anchor) : at;
}

static void put_times(uint8_t *prefix, const held_call *held) {
    unsigned mask = prefix[PREFIX_MASK_AT];
    uint8_t times[4 * PREFIX_TIME_SIZE + 2], *at = times;
    if (mask & DUMPI_HAS_CPU_TIME)
        at = put_stamp(put_stamp(at, shifted(held->wall_start, held->cpu_at_start)),
                       shifted(held->wall_end, held->cpu_at_end));
    if (mask & DUMPI_HAS_WALL_TIME)
        at = put_stamp(put_stamp(at, held->wall_start), held->wall_end);
    memcpy(prefix + prefix_size(mask) - (size_t)(at - times), times, (size_t)(at - times));
}

/* A thread that flushes the model may be setting that bit. */
__attribute__((no_sanitize("thread"))) static unsigned unqualified_mask(const volatile uint8_t *prefix) {
    return prefix[PREFIX_MASK_AT] & ~(unsigned)MASK_QUALIFIED;
}

static void copy_around_mask(uint8_t *to, const uint8_t *record_bytes, size_t size) {
    memcpy(to, record_bytes, PREFIX_MASK_AT);
    memcpy(to + PREFIX_MASK_AT + 1, record_bytes + PREFIX_MASK_AT + 1, size - PREFIX_MASK_AT - 1);
}

/* Appends a copy of the call's model with its own times, behind the entry of `fold` unless that is NULL. A
 * model is a record, an entry or both. */
static bool put_held(tail *end, const held_call *held, const open_fold *fold) {
    const stage_status *status = end->status;
    uint64_t index = (held->place >> FOLD_PART_BITS) - status->first;
    if (index >= end->count)
        return false;
    boundary from = boundary_before(end, index), model = *boundary_at(end, index),
             last = boundary_before(end, end->count);
    if (from.body_end > model.body_end || model.body_end > last.body_end ||
        from.extension_end > model.extension_end || model.extension_end > last.extension_end)
        return false;
    size_t record_size = model.body_end - from.body_end,
           entry_size = model.extension_end - from.extension_end;
    if ((uint64_t)last.body_end + record_size + (end->count + 1) * sizeof(boundary) > status->body_capacity ||
        (uint64_t)last.extension_end + entry_size + (fold ? FOLD_BOUND : 0) > status->extension_capacity ||
        (entry_size && entry_size < ENTRY_HEAD_SIZE))
        return false;
    const uint8_t *prefix =
        record_size ? end->body + from.body_end : end->extension + from.extension_end + ENTRY_HEAD_SIZE;
    size_t room = record_size || !entry_size ? record_size : entry_size - ENTRY_HEAD_SIZE;
    unsigned mask = room >= PREFIX_LEAST ? unqualified_mask(prefix) : UINT8_MAX;
    if (room < prefix_size(mask))
        return false;

    uint8_t *body = end->body + last.body_end, *entry_head = end->extension + last.extension_end;
    entry_head = fold ? put_fold(entry_head, fold, mask, last.body_end) : entry_head;
    if (record_size)
        copy_around_mask(body, prefix, record_size);
    memcpy(entry_head, end->extension + from.extension_end, entry_size);
    if (entry_size)
        put_u32(entry_head + ENTRY_ANCHOR_AT, last.body_end);
    uint8_t *own_prefix = record_size ? body : entry_head + ENTRY_HEAD_SIZE;
    own_prefix[PREFIX_MASK_AT] = (uint8_t)mask;
    put_times(own_prefix, held);
    uint64_t era_and_path = model.time_and_path >> BOUNDARY_PATH_SHIFT << BOUNDARY_PATH_SHIFT;
    *boundary_at(end, end->count++) = (boundary){
        era_and_path | (uint64_t)held->wall_end % (UINT64_C(1) << BOUNDARY_PATH_SHIFT),
        last.body_end + (uint32_t)record_size, (uint32_t)(entry_head + entry_size - end->extension)};
    return true;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through the tail
void open_fold_end(const open_fold *fold, stage_status *status, uint8_t *memory) {
    uint64_t state = status->state, committed = (state >> STAGE_DEPTH_BITS) - status->first;
    tail end = {status, memory, memory + status->body_capacity, committed};
    if (!open_fold_held(fold, state) || status->body_capacity % sizeof(boundary) ||
        committed >= status->body_capacity / sizeof(boundary))
        return;
    bool is_sound = !fold->poll.place || put_held(&end, &fold->poll, fold);
    for (size_t i = 0; is_sound && i < fold->poll.readings && i < FOLD_MOST_READINGS; i++)
        is_sound = put_held(&end, &fold->readings[i], NULL);
    atomic_store_explicit(&status->state, state + (end.count - committed) * STAGE_ONE_COMMIT,
                          memory_order_relaxed);
}
