#include "pack/catalog.h"

#include "base/checksum.h"
#include "base/error.h"
#include "pack/columns.h"
#include <inttypes.h>

enum { MARKER_SIZE = 8, SEARCH_SIZE = 4096, PAYLOAD_LEAST = 4 };

static dumpi_result read_head(const source *file, uint64_t position, packet_origin *origin, packet *out,
                              uint64_t *payload_sum, const char **fault, dumpi_error *err) {
    uint8_t bytes[PACKET_HEAD_MOST];
    uint64_t left = position < file->size ? file->size - position : 0;
    size_t length = left < sizeof bytes ? (size_t)left : sizeof bytes;
    *fault = NULL;
    dumpi_result result = length ? source_read(file, position, bytes, length, err) : DUMPI_OK;
    if (!result)
        result = packet_take_head(cursor_over(bytes, length), origin, out, payload_sum, fault);
    out->position = position;
    if (result || packet_end(out) <= file->size)
        return result;
    *fault = "the file ends in it";
    return DUMPI_ECUT;
}

dumpi_result packet_load(const source *file, uint64_t position, packet_origin *origin, packet *out,
                         buffer *storage, const char **fault, dumpi_error *err) {
    uint64_t sum = 0;
    dumpi_result result = read_head(file, position, origin, out, &sum, fault, err);
    if (!result)
        result = source_load(file, position + out->head_size, out->payload_size, storage, err);
    if (result || checksum_matches(storage->bytes, storage->length, sum))
        return result;
    *fault = "its checksum is wrong";
    return DUMPI_EDAMAGED;
}

static void reset(catalog *all) {
    buffer_clear(&all->list);
    *all = (catalog){.list = all->list};
}

static void append(catalog *all, const packet *item) {
    buffer_append(&all->list, item, sizeof *item);
    all->count = all->list.length / sizeof *item;
    all->main_size = item->offset + item->length;
    all->entries_size = item->entries_offset + item->entries_length;
}

/* False if the packet does not follow those before it. */
static bool add(catalog *all, const packet *item) {
    const packet *last = all->count ? catalog_at(all, all->count - 1) : NULL;
    uint32_t expected = last ? last->sequence + 1 : 0;
    if (item->sequence < expected || item->offset < all->main_size ||
        item->entries_offset < all->entries_size)
        return false;
    packet lost = {.position = last ? packet_end(last) : 0,
                   .sequence = expected,
                   .flags = PACKET_LOST | PACKET_DEFINES,
                   .offset = all->main_size,
                   .length = item->offset - all->main_size,
                   .entries_offset = all->entries_size,
                   .entries_length = item->entries_offset - all->entries_size,
                   .first_call = last ? last->first_call + last->calls : item->first_call};
    if (lost.length + lost.entries_length > (uint64_t)(item->sequence - expected) * LIMIT_PACKET)
        return false;
    if (item->sequence > expected) {
        lost.calls = last && last->sequence && item->first_call > lost.first_call
                         ? item->first_call - lost.first_call
                         : 0;
        append(all, &lost);
    }
    append(all, item);
    if (!(item->flags & PACKET_CHUNK) && item->base && item->base <= all->main_size)
        all->split = item->base;
    return true;
}

/* ---- The index ---- */

void catalog_put_index(const catalog *all, compressor *tool, buffer *out) {
    buffer list = {0};
    buffer_varint(&list, all->spare);
    uint64_t end = 0;
    for (size_t i = 0; i < all->count; i++) {
        const packet *item = catalog_at(all, i);
        if (item->flags & (PACKET_LOST | PACKET_INDEX))
            continue;
        buffer_varint(&list, item->position - end);
        buffer_varint(&list, item->head_size);
        packet_put_description(&list, item);
        end = packet_end(item);
    }
    out->failed |= list.failed;
    compressor_put(tool, list.bytes, list.length, COMPRESS_FAST, out);
    buffer_free(&list);
}

static bool take_index(catalog *all, cursor in, const packet *index) {
    all->spare = cursor_varint(&in);
    for (uint64_t end = 0; cursor_left(&in);) {
        uint64_t gap = cursor_varint(&in), head_size = cursor_varint(&in);
        packet item = {.position = end + gap, .head_size = (uint32_t)head_size};
        if (gap > index->position || head_size > PACKET_HEAD_MOST || !packet_take_description(&in, &item) ||
            item.payload_size < PAYLOAD_LEAST || (end = packet_end(&item)) > index->position ||
            !add(all, &item))
            return false;
    }
    return !in.overrun && add(all, index);
}

static bool read_index(catalog *all, const source *file, compressor *tool) {
    uint8_t trailer[PACKED_TRAILER_SIZE];
    uint64_t end = file->size - sizeof trailer;
    if (file->size < sizeof trailer || source_read(file, end, trailer, sizeof trailer, NULL) ||
        load_u64(trailer + MARKER_SIZE) != PACKED_INDEX_MARKER)
        return false;
    packet index;
    buffer payload = {0}, list = {0};
    const char *fault;
    bool sound = !packet_load(file, load_u64(trailer), &all->origin, &index, &payload, &fault, NULL) &&
                 index.flags & PACKET_INDEX && packet_end(&index) == end;
    cursor in = cursor_over(payload.bytes, payload.length);
    sound = sound && compressor_take(tool, &in, (size_t)index.position, &list) &&
            take_index(all, cursor_over(list.bytes, list.length), &index) && !all->list.failed;
    buffer_free(&payload);
    buffer_free(&list);
    return sound;
}

dumpi_result catalog_read(catalog *all, const source *file, compressor *tool, dumpi_error *err) {
    reset(all);
    if (!read_index(all, file, tool))
        return catalog_scan(all, file, err);
    all->is_indexed = all->has_end = true;
    return DUMPI_OK;
}

/* ---- Without the index ---- */

/* The position of the next marker, or the file's size. */
static uint64_t find_marker(const source *file, uint64_t from) {
    uint8_t bytes[SEARCH_SIZE], marker[MARKER_SIZE];
    put_u64(marker, PACKET_MARKER);
    for (; from + MARKER_SIZE <= file->size; from += sizeof bytes - (MARKER_SIZE - 1)) {
        size_t length = file->size - from < sizeof bytes ? (size_t)(file->size - from) : sizeof bytes;
        const uint8_t *found =
            source_read(file, from, bytes, length, NULL) ? NULL : memmem(bytes, length, marker, MARKER_SIZE);
        if (found)
            return from + (size_t)(found - bytes);
    }
    return file->size;
}

static void note_strays(catalog *all, uint64_t start, uint64_t end, const char *fault) {
    if (!all->strays) {
        all->first_stray = start;
        all->stray_fault = fault;
    }
    all->strays += end - start;
}

/* NULL if it was taken. */
static const char *take_found(catalog *all, const packet_origin *origin, const packet *item) {
    if (!all->count)
        all->origin = *origin;
    if (origin->run_id != all->origin.run_id || origin->rank != all->origin.rank)
        return "it belongs to another run or rank";
    if (all->count && !item->sequence) {
        all->spare = item->position;
        all->has_end = true;
        return NULL;
    }
    if (!add(all, item))
        return "it is out of order";
    all->has_end = item->flags & PACKET_INDEX;
    return NULL;
}

/* A packet that has lost bytes has the next one's head where its own end should be. */
static uint64_t next_position(const source *file, const packet *item) {
    uint8_t bytes[MARKER_SIZE];
    uint64_t end = packet_end(item);
    if (item->flags & PACKET_INDEX || source_read(file, end, bytes, sizeof bytes, NULL) ||
        load_u64(bytes) == PACKET_MARKER)
        return end;
    uint64_t found = find_marker(file, item->position + item->head_size);
    return found < end ? found : end;
}

dumpi_result catalog_scan(catalog *all, const source *file, dumpi_error *err) {
    reset(all);
    for (uint64_t position = 0, sum; position < file->size;) {
        packet_origin origin;
        packet item = {0};
        const char *fault;
        dumpi_result result = read_head(file, position, &origin, &item, &sum, &fault, err);
        if (result == DUMPI_EFORMAT)
            return error_set(err, result, "the packet at byte %" PRIu64 ": %s", position, fault);
        if (result && !fault)
            return result;
        uint64_t next = result ? find_marker(file, position + 1) : next_position(file, &item);
        if (fault || (fault = take_found(all, &origin, &item)))
            note_strays(all, position, next, fault);
        else if (item.flags & PACKET_INDEX && file->size - next <= PACKED_TRAILER_SIZE)
            break;
        position = next;
    }
    return all->list.failed ? error_no_memory(err) : DUMPI_OK;
}

size_t catalog_find(const catalog *all, uint64_t offset, bool in_entries) {
    size_t low = 0, high = all->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const packet *item = catalog_at(all, middle);
        if (offset < (in_entries ? item->entries_offset + item->entries_length : item->offset + item->length))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void catalog_free(catalog *all) {
    buffer_free(&all->list);
    all->count = 0;
}
