/* Turns the threads' memory in a .live file into chunks: what they had buffered, and the calls they were in.
 * Nothing there has a checksum, so every address and length is checked. */
#include "container/snapshot_private.h"

#include "base/checksum.h"
#include "base/error.h"
#include "codec/extension.h"
#include <inttypes.h>
#include <stdlib.h>

enum { COPY_TRIES = 16 };

/* Memory that belongs to one call while it is copied. */
typedef struct copier {
    const snapshot *shot;
    buffer blocks;   /* of pointers to free */
    uint64_t budget; /* bytes; values that share memory must not multiply it */
} copier;

uint64_t snapshot_locate(const snapshot *shot, const void *address, uint64_t length) {
    for (size_t i = COUNT_IN(region, shot->regions); i-- > 0;) {
        const region *range = &ITEMS_OF(region, shot->regions)[i];
        uint64_t into = (uintptr_t)address - range->address;
        if (range->type != BLOCK_SLOT && into <= range->size && length <= range->size - into)
            return range->offset + into;
    }
    return 0;
}

static void *fetch(const snapshot *shot, const void *address, uint64_t length) {
    uint64_t offset = snapshot_locate(shot, address, length);
    void *copy = offset ? malloc((size_t)length + 1) : NULL;
    if (copy && source_read(&shot->live, offset, copy, (size_t)length, NULL) == DUMPI_OK)
        return copy;
    free(copy);
    return NULL;
}

static void *fetch_items(copier *from, const void *address, int64_t count, size_t size) {
    if (count < 0 || count > LIMIT_VECTOR || (uint64_t)count * size + 32 > from->budget)
        return NULL;
    from->budget -= (uint64_t)count * size + 32;
    void *copy = count ? fetch(from->shot, address, (uint64_t)count * size) : calloc(1, 1);
    buffer_append(&from->blocks, (const void *)&copy, sizeof copy);
    if (!from->blocks.failed)
        return copy;
    free(copy);
    return NULL;
}

/* Repoints the value at a copy of its elements. False if they were not in the file. */
static bool fetch_value(copier *from, dumpi_value *value, dumpi_shape shape) { // NOLINT(misc-no-recursion)
    switch (shape) {
    case DUMPI_SHAPE_SCALAR:
        return true;
    case DUMPI_SHAPE_VECTOR:
    case DUMPI_SHAPE_TRIPLES:
        return (value->numbers = fetch_items(from, value->numbers, value->number, sizeof(int64_t)));
    case DUMPI_SHAPE_STATUS:
    case DUMPI_SHAPE_STATUSES:
        return (value->statuses =
                    fetch_items(from, value->statuses, value->number, sizeof(dumpi_call_status)));
    case DUMPI_SHAPE_TEXT:
        return (value->text = fetch_items(from, value->text, value->number, 1));
    default:
        break;
    }
    dumpi_value *items = fetch_items(from, value->items, value->number, sizeof *items);
    for (int64_t i = 0; items && i < value->number; i++)
        if (!fetch_value(from, &items[i], shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS))
            return false;
    return (value->items = items);
}

static void encode_unreturned(const snapshot *shot, const record *call, buffer *out) {
    size_t start = out->length;
    uint8_t *head = buffer_reserve(out, sizeof(chunk) + PATHS_ENTRY_BOUND + record_bound(call).extension);
    if (!head)
        return;
    uint8_t *first = head + sizeof(chunk), *end = first;
    if (call->path)
        end = paths_encode(end, (const uint16_t[PATHS_PER_ENTRY]){call->path}, 1, 0);
    record_encode(call, NULL, &end, 0);
    int64_t time = stamp_in_ns(call->wall_end, shot->wall_bias);
    chunk piece = {.extension_length = (uint64_t)(end - first),
                   .calls = 1,
                   .first_end_ns = time,
                   .last_end_ns = time,
                   .cpu_era = stamp_era(call->cpu_end),
                   .wall_era = stamp_era(call->wall_end),
                   .body_checksum = checksum_of(NULL, 0),
                   .extension_checksum = checksum_of(first, (size_t)(end - first))};
    memcpy(head, &piece, sizeof piece);
    out->length = start + (size_t)(end - head);
}

static void copy_unreturned(const snapshot *shot, record *call, buffer *out) {
    const dumpi_signature *signature = dumpi_signature_of(call->label);
    if (!signature || (call->flags & RECORD_MUTED) || call->counter_count > DUMPI_MAX_COUNTERS)
        return;
    copier from = {shot, {0}, 2 * shot->live.size};
    call->present &= (1u << signature->param_count) - 1;
    for (unsigned i = 0; i < signature->param_count; i++)
        if ((call->present >> i & 1) && !fetch_value(&from, &call->args[i], signature->params[i].shape))
            call->present &= ~(1u << i);
    if (!(call->counters =
              fetch_items(&from, call->counters, 2 * (int64_t)call->counter_count, sizeof(int64_t))))
        call->mask &= (uint8_t)~DUMPI_HAS_COUNTERS;
    call->flags = RECORD_UNFINISHED;
    call->cpu_end = call->cpu_start;
    call->wall_end = call->wall_start;
    call->error_class = call->error_code = 0;
    encode_unreturned(shot, call, out);
    for (size_t i = 0; i < COUNT_IN(void *, from.blocks); i++)
        free(ITEMS_OF(void *, from.blocks)[i]);
    buffer_free(&from.blocks);
}

/* The offset of a frame in a stage's header. The counts follow the last. */
static uint64_t frame_offset(const snapshot *shot, uint64_t depth) {
    return offsetof(stage_header, frames) +
           depth * (shot->version < 2 ? offsetof(record, path) : sizeof(record));
}

static bool read_status(const snapshot *shot, const region *range, stage_status *out) {
    return source_read(&shot->live, range->offset, out, sizeof *out, NULL) == DUMPI_OK;
}

/* Each part is valid only if the thread did not change it meanwhile. A thread that is too fast for that is
 * flushing all the time, so little is lost by leaving it out. */
static void copy_stage(const snapshot *shot, const region *range, bool with_unreturned, stage_copy *copy) {
    stage_status *status = &copy->status, again;
    for (int tries = 0; tries < COPY_TRIES && read_status(shot, range, status); tries++) {
        buffer_clear(&copy->unreturned);
        uint64_t depth = with_unreturned ? status->state % STAGE_ONE_COMMIT : 0;
        while (depth-- > 0 && depth < STAGE_MAX_DEPTH) {
            record call = {0};
            uint64_t offset = frame_offset(shot, depth), size = frame_offset(shot, depth + 1) - offset;
            if (source_read(&shot->live, range->offset + offset, &call, (size_t)size, NULL) == DUMPI_OK)
                copy_unreturned(shot, &call, &copy->unreturned);
        }
        if (!read_status(shot, range, &again) || again.state != status->state)
            buffer_clear(&copy->unreturned);
        open_fold fold;
        bool has_fold = snapshot_copy_fold(shot, range, status->state, &fold);
        copy->in_file = status->state >> STAGE_DEPTH_BITS;
        if (copy->in_file <= status->flushed && !has_fold)
            return;
        /* Otherwise the copy may be of two folds. */
        has_fold =
            has_fold && read_status(shot, range, &again) && again.state >> STAGE_DEPTH_BITS == copy->in_file;
        uint64_t capacity = (uint64_t)status->body_capacity + status->extension_capacity;
        copy->offset = snapshot_locate(shot, status->memory, capacity);
        copy->memory = fetch(shot, status->memory, capacity);
        if (read_status(shot, range, &again) && again.first == status->first) {
            if (has_fold && copy->memory)
                open_fold_end(&fold, status, copy->memory);
            return;
        }
        free(copy->memory);
        copy->memory = NULL;
    }
    buffer_clear(&copy->unreturned);
}

static dumpi_result add_counts(snapshot *shot, const region *range, dumpi_error *err) {
    dumpi_result result = source_load(&shot->live, range->offset + frame_offset(shot, STAGE_MAX_DEPTH),
                                      DUMPI_LABEL_LIMIT * sizeof(uint64_t), &shot->block_storage, err);
    for (unsigned label = 0; result == DUMPI_OK && label < DUMPI_LABEL_LIMIT; label++)
        shot->counts[label].called += ITEMS_OF(uint64_t, shot->block_storage)[label];
    return result;
}

/* A thread's calls may have paths that another thread has staged, so this comes after all their buffers. */
static dumpi_result copy_paths(snapshot *shot, dumpi_error *err) {
    for (size_t i = 0; shot->version >= 2 && i < COUNT_IN(region, shot->regions); i++) {
        const region *range = &ITEMS_OF(region, shot->regions)[i];
        if (range->type != BLOCK_STAGE || range->size < offsetof(stage_header, paths) + sizeof(staged_paths))
            continue;
        staged_paths copy;
        dumpi_result result =
            source_read(&shot->live, range->offset + offsetof(stage_header, paths), &copy, sizeof copy, err);
        if (result != DUMPI_OK)
            return result;
        path_extent extent = copy.extent;
        if (extent.length && extent.length <= sizeof copy.bytes && extent.start >= shot->paths_extent.start) {
            shot->paths_extent = extent;
            buffer_clear(&shot->paths);
            buffer_append(&shot->paths, copy.bytes, extent.length);
        }
    }
    return shot->paths.failed ? error_no_memory(err) : DUMPI_OK;
}

dumpi_result snapshot_copy_stages(snapshot *shot, bool with_unreturned, dumpi_error *err) {
    uint64_t copied = 0;
    for (size_t i = 0; i < COUNT_IN(region, shot->regions); i++) {
        const region *range = &ITEMS_OF(region, shot->regions)[i];
        if (range->type != BLOCK_STAGE ||
            range->size < frame_offset(shot, STAGE_MAX_DEPTH) + DUMPI_LABEL_LIMIT * sizeof(uint64_t))
            continue;
        stage_copy *copy = (stage_copy *)(void *)buffer_extend(&shot->stages, sizeof *copy);
        if (!copy)
            return error_no_memory(err);
        memset(copy, 0, sizeof *copy);
        /* First, so that a running thread's newer calls do not seem to be left out. */
        dumpi_result result = add_counts(shot, range, err);
        if (result != DUMPI_OK)
            return result;
        copy_stage(shot, range, with_unreturned, copy);
        copied += copy->unreturned.length +
                  (copy->memory ? (uint64_t)copy->status.body_capacity + copy->status.extension_capacity : 0);
        if (copied > 4 * shot->live.size)
            return error_set(err, DUMPI_EDAMAGED, "byte %" PRIu64 ": the threads' buffers overlap",
                             range->offset);
    }
    dumpi_result result = snapshot_copy_totals(shot, err);
    return result == DUMPI_OK ? copy_paths(shot, err) : result;
}

/* Merging leaves the records of a lone thread where they are, and its entries as they are. */
static void find_originals(const snapshot *shot, const uint8_t *body, const uint8_t *extension,
                           snapshot_chunk *found) {
    size_t length = (size_t)found->piece.extension_length;
    for (size_t i = 0; body && i < COUNT_IN(stage_copy, shot->stages); i++) {
        const stage_copy *copy = &ITEMS_OF(stage_copy, shot->stages)[i];
        uint32_t capacity = copy->status.body_capacity;
        if (!copy->memory || (uintptr_t)body - (uintptr_t)copy->memory >= capacity)
            continue;
        found->body_original = copy->offset + (uint64_t)(body - copy->memory);
        if (length && length <= copy->status.extension_capacity &&
            memcmp(extension, copy->memory + capacity, length) == 0)
            found->extension_original = copy->offset + capacity;
    }
}

static void list_chunk(snapshot *shot, chunk piece, const uint8_t *body, const uint8_t *extension,
                       bool may_be_in_file) {
    piece.first_call = shot->next_call;
    piece.body_offset = shot->memory.length;
    piece.extension_offset = piece.body_offset + piece.body_length;
    shot->next_call += piece.calls;
    buffer_append(&shot->memory, body, (size_t)piece.body_length);
    buffer_append(&shot->memory, extension, (size_t)piece.extension_length);
    snapshot_chunk found = {.piece = piece, .body_home = HOME_MEMORY, .extension_home = HOME_MEMORY};
    if (may_be_in_file)
        find_originals(shot, body, extension, &found);
    buffer_append(&shot->listed, &found, sizeof found);
}

static bool list_merged(snapshot *shot, merger *merging, lane *lanes, size_t count, bool may_be_in_file) {
    batch ready;
    merge_result result;
    while ((result = merge_next(merging, lanes, count, &ready)) == MERGE_BATCH) {
        list_chunk(shot, ready.piece, ready.body, ready.extension, may_be_in_file);
        for (size_t label = 0; label < DUMPI_LABEL_LIMIT; label++) {
            shot->counts[label].in_body += ready.tally[2 * label];
            shot->counts[label].in_extension += ready.tally[2 * label + 1];
            shot->counts[label].folded += ready.folded && label < FOLDED_LABELS ? ready.folded[label] : 0;
        }
    }
    return result == MERGE_DONE;
}

static dumpi_result list_buffered(snapshot *shot, merger *merging, buffer *lanes, dumpi_error *err) {
    uint64_t in_file = 0;
    bool ends_fold = false;
    for (size_t i = 0; i < COUNT_IN(stage_copy, shot->stages); i++) {
        stage_copy *copy = &ITEMS_OF(stage_copy, shot->stages)[i];
        if (copy->logged > copy->status.state >> STAGE_DEPTH_BITS)
            buffer_clear(&copy->unreturned); /* it has moved on since */
        if (!copy->memory || copy->logged >= copy->status.state >> STAGE_DEPTH_BITS)
            continue;
        lane pending = lane_of(&copy->status, copy->memory, INT64_MAX);
        if (!lane_is_sound(&pending)) {
            error_set(&shot->damage, DUMPI_EDAMAGED, "the buffer of stage %" PRIu32 " is damaged",
                      pending.id);
            continue;
        }
        pending.next = copy->logged > pending.next ? copy->logged : pending.next;
        buffer_append(lanes, &pending, sizeof pending);
        in_file = copy->in_file;
        ends_fold |= pending.end > in_file;
    }
    lane *all = ITEMS_OF(lane, *lanes);
    size_t count = COUNT_IN(lane, *lanes);
    /* The end of a lone thread's fold is a chunk of its own, so that the rest can stay in the file. */
    bool is_listed = !lanes->failed;
    if (count == 1 && all->next < in_file && ends_fold) {
        uint64_t end = all->end;
        all->end = in_file;
        is_listed = list_merged(shot, merging, all, count, true);
        all->end = end;
    }
    return is_listed && list_merged(shot, merging, all, count, !ends_fold) ? DUMPI_OK : error_no_memory(err);
}

static void list_unreturned(snapshot *shot, const buffer *unreturned) {
    chunk piece;
    for (size_t at = 0; at < unreturned->length; at += sizeof piece + (size_t)piece.extension_length) {
        memcpy(&piece, unreturned->bytes + at, sizeof piece);
        const uint8_t *encoded = unreturned->bytes + at + sizeof piece;
        cursor entries = cursor_over(encoded, (size_t)piece.extension_length);
        entry call = {0};
        while (entry_next(&entries, &call) && call.type != ENTRY_CALL)
            continue;
        call_count *count = &shot->counts[cursor_u16(&call.payload)];
        count->called++;
        count->in_extension++;
        list_chunk(shot, piece, NULL, encoded, false);
    }
}

dumpi_result snapshot_list_tail(snapshot *shot, dumpi_error *err) {
    merger *merging = calloc(1, sizeof *merging);
    if (!merging)
        return error_no_memory(err);
    merging->wall_bias = shot->wall_bias;
    merging->cpu_era = shot->cpu_era;
    merging->wall_era = shot->wall_era;
    buffer lanes = {0};
    /* Once recording has stopped, the buffers hold calls from after a gap. */
    dumpi_result result = *shot->trouble ? DUMPI_OK : list_buffered(shot, merging, &lanes, err);
    for (size_t i = 0; i < COUNT_IN(stage_copy, shot->stages); i++)
        list_unreturned(shot, &ITEMS_OF(stage_copy, shot->stages)[i].unreturned);
    buffer_free(&lanes);
    merger_free(merging);
    free(merging);
    return result == DUMPI_OK && (shot->memory.failed || shot->listed.failed) ? error_no_memory(err) : result;
}

static uint64_t length_kept(chunk_home home, uint64_t original, uint64_t length) {
    return home == HOME_MEMORY && !original ? length : 0;
}

static void move_part(const snapshot *shot, buffer *kept, chunk_home *home, uint64_t original,
                      uint64_t *offset, uint64_t length) {
    if (original) {
        *home = HOME_LIVE;
        *offset = original;
    } else if (*home == HOME_MEMORY) {
        size_t start = kept->length;
        if (length)
            buffer_append(kept, shot->memory.bytes + *offset, (size_t)length);
        *offset = start;
    }
}

bool snapshot_leave_buffers_in_file(snapshot *shot) {
    snapshot_chunk *listed = ITEMS_OF(snapshot_chunk, shot->listed);
    size_t count = COUNT_IN(snapshot_chunk, shot->listed);
    uint64_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += length_kept(listed[i].body_home, listed[i].body_original, listed[i].piece.body_length) +
                length_kept(listed[i].extension_home, listed[i].extension_original,
                            listed[i].piece.extension_length);
    buffer kept = {0};
    if (!buffer_reserve(&kept, (size_t)size))
        return false;
    for (size_t i = 0; i < count; i++) {
        snapshot_chunk *one = &listed[i];
        one->is_unsummed = one->body_original;
        move_part(shot, &kept, &one->body_home, one->body_original, &one->piece.body_offset,
                  one->piece.body_length);
        move_part(shot, &kept, &one->extension_home, one->extension_original, &one->piece.extension_offset,
                  one->piece.extension_length);
    }
    buffer_free(&shot->memory);
    shot->memory = kept;
    return true;
}
