#include "pack/image.h"

#include "base/error.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static bool has_marker(const source *file, uint64_t offset, uint64_t marker) {
    uint8_t bytes[sizeof marker];
    return !source_read(file, offset, bytes, sizeof bytes, NULL) && load_u64(bytes) == marker;
}

bool image_is_packed(const source *file) {
    return has_marker(file, 0, PACKET_MARKER) ||
           has_marker(file, file->size - sizeof(uint64_t), PACKED_INDEX_MARKER);
}

static dumpi_result restore(image *packed, const packet *item) {
    cursor in = cursor_over(packed->payload.bytes, packed->payload.length);
    buffer *main = &packed->main, *entries = &packed->entries;
    size_t length = (size_t)item->length, entries_length = (size_t)item->entries_length;
    if (!(item->flags & PACKET_COLUMNS)) {
        bool sound = compressor_take(packed->tool, &in, length, main) && main->length == length &&
                     compressor_take(packed->tool, &in, entries_length, entries) &&
                     entries->length == entries_length;
        return sound ? DUMPI_OK : main->failed || entries->failed ? DUMPI_ENOMEM : DUMPI_EDAMAGED;
    }
    buffer_clear(main);
    buffer_clear(entries);
    if ((!packed->columns && !(packed->columns = column_decoder_new(packed->tool))) ||
        !buffer_reserve(main, length + COMPRESSOR_SLACK) ||
        !buffer_reserve(entries, entries_length + COMPRESSOR_SLACK))
        return DUMPI_ENOMEM;
    main->length = length;
    entries->length = entries_length;
    return columns_decode(packed->columns, in,
                          &(stretch){main->bytes, entries->bytes, length, entries_length, item->base});
}

static bool is_same(const packet *found, const packet *wanted) {
    return found->sequence == wanted->sequence && found->offset == wanted->offset &&
           found->length == wanted->length && found->entries_offset == wanted->entries_offset &&
           found->entries_length == wanted->entries_length;
}

/* `*fault` says what is wrong with the packet; it is NULL for other failures. */
static dumpi_result load(image *packed, const source *file, uint64_t position, const packet *wanted,
                         const char **fault, dumpi_error *err) {
    packet_origin origin;
    packet found;
    source stored = image_file(packed, file);
    dumpi_result result = packet_load(&stored, position, &origin, &found, &packed->payload, fault, err);
    if (result)
        return result == DUMPI_ECUT && *fault ? DUMPI_EDAMAGED : result;
    *fault = "another packet lies in its place";
    if (!is_same(&found, wanted) || origin.run_id != packed->packets.origin.run_id ||
        origin.rank != packed->packets.origin.rank)
        return DUMPI_EDAMAGED;
    result = restore(packed, &found);
    *fault = result == DUMPI_EDAMAGED ? "its content is not what its head says" : NULL;
    return result == DUMPI_ENOMEM ? error_no_memory(err) : result;
}

static dumpi_result report(const image *packed, size_t index, dumpi_result result, const char *fault,
                           dumpi_error *err) {
    const packet *item = catalog_at(&packed->packets, index);
    uint32_t last = item->flags & PACKET_LOST ? item[1].sequence - 1 : item->sequence;
    char calls[48] = "";
    if (item->calls)
        snprintf(calls, sizeof calls, ", of %" PRIu64 " calls", item->calls);
    if (last > item->sequence)
        return error_set(err, result, "byte %" PRIu64 ": packets %u to %u%s: they are missing or unreadable",
                         item->position, item->sequence, last, calls);
    return error_set(err, result, "byte %" PRIu64 ": packet %u%s: %s", item->position, item->sequence, calls,
                     fault);
}

dumpi_result image_hold(image *packed, const source *file, size_t index, dumpi_error *err) {
    if (packed->held == index + 1)
        return DUMPI_OK;
    packed->held = 0;
    const packet *item = catalog_at(&packed->packets, index);
    const char *fault = "it is missing or unreadable", *ignored;
    dumpi_result result =
        item->flags & PACKET_LOST ? DUMPI_EDAMAGED : load(packed, file, item->position, item, &fault, err);
    if (result == DUMPI_EDAMAGED && !index && packed->packets.spare &&
        !load(packed, file, packed->packets.spare, item, &ignored, NULL))
        result = DUMPI_OK;
    if (result)
        return fault ? report(packed, index, result, fault, err) : result;
    packed->held = index + 1;
    return DUMPI_OK;
}

static dumpi_result view(const source *file, uint64_t offset, cursor *out, dumpi_error *err) {
    image *packed = (image *)file->layer;
    const catalog *all = &packed->packets;
    bool is_after = all->split && offset >= all->split;
    bool in_entries = is_after && offset - all->split < all->entries_size;
    offset -= in_entries ? all->split : is_after ? all->entries_size : 0;
    size_t index = catalog_find(all, offset, in_entries);
    if (index == all->count)
        return error_set(err, DUMPI_ECUT, "the file has become shorter");
    dumpi_result result = image_hold(packed, file, index, err);
    if (result)
        return result;
    const packet *item = catalog_at(all, index);
    const buffer *held = in_entries ? &packed->entries : &packed->main;
    size_t skipped = (size_t)(offset - (in_entries ? item->entries_offset : item->offset));
    size_t length = held->length - skipped;
    if (!is_after && all->split && length > all->split - offset)
        length = (size_t)(all->split - offset);
    *out = cursor_over(held->bytes + skipped, length);
    return DUMPI_OK;
}

static void let_go(image *packed) {
    column_decoder_free(packed->columns);
    packed->columns = NULL;
    packed->held = 0;
    buffer_free(&packed->main);
    buffer_free(&packed->entries);
    buffer_free(&packed->payload);
    compressor_rest(packed->tool);
}

static void rest(source_layer *layer) {
    if (((image *)layer)->is_frugal)
        let_go((image *)layer);
}

static dumpi_result survey(image *packed, source *file, uint64_t file_size, dumpi_error *err) {
    catalog *all = &packed->packets;
    packed->file_size = file_size;
    packed->held = 0;
    source stored = image_file(packed, file);
    dumpi_result result =
        packed->is_growing ? catalog_scan(all, &stored, err) : catalog_read(all, &stored, packed->tool, err);
    if (packed->is_growing) /* packets of an earlier end may linger after the chunks */
        all->split = 0;
    file->size = all->main_size + (all->split ? all->entries_size : 0);
    return result;
}

static void refresh(source *file, uint64_t file_size) {
    survey((image *)file->layer, file, file_size, NULL);
}

dumpi_result image_open(source *file, bool is_growing, image **out, dumpi_error *err) {
    image *packed = *out = calloc(1, sizeof *packed);
    if (!packed)
        return error_no_memory(err);
    packed->layer = (source_layer){view, rest, refresh};
    packed->is_growing = is_growing;
    source over = *file;
    dumpi_result result = compressor_open(&packed->tool, err);
    if (!result)
        result = survey(packed, &over, file->size, err);
    if (!result && !packed->packets.count)
        result = error_set(err, DUMPI_EDAMAGED, "byte 0: no packet can be read: %s",
                           packed->packets.strays ? packed->packets.stray_fault : "there is none");
    if (result) {
        image_close(packed);
        *out = NULL;
        return result;
    }
    over.layer = &packed->layer;
    *file = over;
    return DUMPI_OK;
}

void image_append_entries(image *packed, source *file) {
    catalog *all = &packed->packets;
    if (!all->split)
        all->split = all->main_size;
    file->size = all->main_size + all->entries_size;
}

void image_close(image *packed) {
    if (!packed)
        return;
    if (packed->tool)
        let_go(packed);
    compressor_close(packed->tool);
    catalog_free(&packed->packets);
    free(packed);
}
