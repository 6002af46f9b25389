/* The open folds and the totals in the threads' memory, without what a call had added to them that has not
 * counted yet. */
#include "container/snapshot_private.h"

#include "base/error.h"
#include "container/totals.h"
#include <stdlib.h>

typedef struct old_value {
    uint64_t offset; /* in the file */
    uint8_t bytes[UNDO_SIZE];
} old_value;

static bool has_sums(const snapshot *shot, const region *range) {
    return shot->version >= 3 && range->type == BLOCK_STAGE && range->size >= sizeof(stage_header);
}

/* Appends what is to be put back, in that order. Memory that is only copied to the file has no one moment. */
static void list_old_values(const snapshot *shot, const region *range, uint64_t state, buffer *out) {
    undo_log undo;
    if (shot->is_behind || source_read(&shot->live, range->offset + offsetof(stage_header, undo), &undo,
                                       sizeof undo, NULL) != DUMPI_OK)
        return;
    for (unsigned i = undo_pending(&undo, (unsigned)(state % STAGE_ONE_COMMIT)); i-- > 0;) {
        old_value old = {.offset = snapshot_locate(shot, undo.entries[i].address, UNDO_SIZE)};
        memcpy(old.bytes, undo.entries[i].bytes, UNDO_SIZE);
        buffer_append(out, &old, sizeof old);
    }
}

/* `copy` holds `length` bytes of the file from `offset` on. */
static void put_back(const buffer *old_values, uint64_t offset, void *copy, size_t length) {
    for (size_t i = 0; length >= UNDO_SIZE && i < COUNT_IN(old_value, *old_values); i++) {
        const old_value *old = &ITEMS_OF(old_value, *old_values)[i];
        if (old->offset - offset <= length - UNDO_SIZE)
            memcpy((uint8_t *)copy + (old->offset - offset), old->bytes, UNDO_SIZE);
    }
}

bool snapshot_copy_fold(const snapshot *shot, const region *range, uint64_t state, open_fold *out) {
    uint64_t offset = range->offset + offsetof(stage_header, fold);
    if (!has_sums(shot, range) || shot->is_behind ||
        source_read(&shot->live, offset, out, sizeof *out, NULL) != DUMPI_OK ||
        out->number != state >> STAGE_DEPTH_BITS)
        return false;
    buffer old_values = {0};
    list_old_values(shot, range, state, &old_values);
    put_back(&old_values, offset, out, sizeof *out);
    buffer_free(&old_values);
    return open_fold_held(out, state) > 0;
}

static bool has_region(const snapshot *shot, block_type type) {
    for (size_t i = 0; i < COUNT_IN(region, shot->regions); i++)
        if (ITEMS_OF(region, shot->regions)[i].type == type)
            return true;
    return false;
}

dumpi_result snapshot_copy_totals(snapshot *shot, dumpi_error *err) {
    if (!has_region(shot, BLOCK_TOTALS))
        return DUMPI_OK;
    const region *first = ITEMS_OF(region, shot->regions), *end = first + COUNT_IN(region, shot->regions);
    buffer old_values = {0}, *copy = &shot->block_storage;
    stage_status status;
    for (const region *range = first; range < end; range++)
        if (has_sums(shot, range) &&
            source_read(&shot->live, range->offset, &status, sizeof status, NULL) == DUMPI_OK)
            list_old_values(shot, range, status.state, &old_values);
    dumpi_result result = DUMPI_OK;
    for (const region *range = first; result == DUMPI_OK && range < end; range++) {
        if (range->type != BLOCK_TOTALS ||
            (result = source_load(&shot->live, range->offset, range->size, copy, err)) != DUMPI_OK)
            continue;
        put_back(&old_values, range->offset, copy->bytes, copy->length);
        totals_encode(ITEMS_OF(total, *copy), COUNT_IN(total, *copy), shot->wall_bias, &shot->totals);
    }
    if (result == DUMPI_OK && (old_values.failed || shot->totals.failed))
        result = error_no_memory(err);
    buffer_free(&old_values);
    return result;
}

static void raise_to(uint64_t *count, uint64_t least) {
    *count = *count < least ? least : *count;
}

/* Only the flight recorder has the same calls both in chunks and in totals. */
void snapshot_raise_counts(snapshot *shot) {
    uint64_t *summed = shot->totals.length ? calloc(DUMPI_LABEL_LIMIT, sizeof *summed) : NULL;
    cursor in = cursor_over(shot->totals.bytes, shot->totals.length);
    for (total item; summed && totals_next(&in, &item);)
        summed[item.key.label] += item.key.kind == TOTAL_CALLS ? (uint64_t)item.value.sums[CALLS_COUNT] : 0;
    bool overlaps = has_region(shot, BLOCK_SLOT);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        call_count *count = &shot->counts[label];
        uint64_t held = count->in_body + count->in_extension + count->folded;
        raise_to(&count->called, held);
        if (summed)
            raise_to(&count->called, summed[label] + (overlaps ? 0 : held));
    }
    free(summed);
}
