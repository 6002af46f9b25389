/* What is special about a packed file. Otherwise it is read through its image, like a plain one. */
#include "trace/trace.h"

#include "base/error.h"
#include <inttypes.h>

static dumpi_result list_packets(dumpi_trace *trace, dumpi_error *err) {
    const catalog *all = &trace->bin.packed->packets;
    dumpi_result result = DUMPI_OK;
    for (size_t i = 1, next; i < all->count && !result; i = next) {
        const packet *first = catalog_at(all, i);
        chunk piece = {.body_offset = first->offset,
                       .extension_offset = all->split + first->entries_offset,
                       .first_call = first->first_call,
                       .first_end_ns = first->first_end_ns,
                       .last_end_ns = first->last_end_ns,
                       .cpu_era = first->cpu_era,
                       .wall_era = first->wall_era,
                       .flags = first->flags & PACKET_CHECKPOINT ? CHUNK_CHECKPOINT : 0};
        next = i;
        do {
            const packet *part = catalog_at(all, next++);
            piece.body_length += part->length;
            piece.extension_length += part->entries_length;
            piece.calls += part->calls;
        } while (next < all->count && catalog_at(all, next)->flags & PACKET_CONTINUES);
        if (first->flags & (PACKET_CHUNK | PACKET_LOST) && first->offset + piece.body_length <= all->split)
            result = supply_add(&trace->chunks,
                                &(chunk_place){piece, &trace->bin, &trace->bin, .is_unsummed = true}, err);
    }
    return result;
}

/* The packets' heads stand in for the chunk table. `err` says why that cannot be read. */
static dumpi_result open_by_packets(dumpi_trace *trace, dumpi_error *err) {
    input *bin = &trace->bin;
    const char *cause = arena_text(&trace->storage, err->message, strlen(err->message));
    if (!cause)
        return error_no_memory(err);
    supply_free(&trace->chunks);
    buffer_clear(&trace->counts);
    trace->directory = (directory){0};
    trace->info.footer_called = trace->info.footer_ignored = NULL;
    trace->chunks.loss = (supply_loss){err->result, bin, cause};
    trace->info.state = err->result == DUMPI_ECUT ? DUMPI_TRACE_CUT : DUMPI_TRACE_FINISHED;
    trace->chunked = true;
    image_append_entries(bin->packed, &bin->bytes);
    return list_packets(trace, err);
}

/* The first packet after the chunks that cannot be read. */
static dumpi_result check_end(const input *bin, dumpi_error *err) {
    const catalog *all = &bin->packed->packets;
    size_t first = all->count;
    while (first > 1 && !(catalog_at(all, first - 1)->flags & PACKET_CHUNK))
        first--;
    dumpi_result result = DUMPI_OK;
    for (size_t i = first; i < all->count && !result; i++) {
        const packet *item = catalog_at(all, i);
        bool is_last_chunk = i == first && all->split >= item->offset + item->length;
        if (item->length && !is_last_chunk)
            result = image_hold(bin->packed, &bin->bytes, i, err);
    }
    return result;
}

dumpi_result packed_file_open(dumpi_trace *trace, dumpi_error *err) {
    input *bin = &trace->bin;
    const catalog *all = &bin->packed->packets;
    bool is_whole = directory_present(bin);
    dumpi_result result = is_whole ? finished_file_open(trace, err) : DUMPI_ECUT;
    if (!is_finding(result))
        return result;
    dumpi_error cause;
    if (is_whole || all->has_end) {
        if (check_end(bin, &cause) != DUMPI_EDAMAGED)
            return is_whole ? result : DUMPI_END;
        error_set(err, DUMPI_EDAMAGED, "%s; the trace's properties and counts are lost", cause.message);
    } else {
        error_set(err, DUMPI_ECUT,
                  "byte %" PRIu64 ": the file is cut off here; `dumpi recover` salvages its whole packets",
                  bin->packed->file_size);
    }
    return open_by_packets(trace, err);
}

static void verify_copy(const input *bin, uint64_t position, const char *name, dumpi_error *err) {
    source file = image_file(bin->packed, &bin->bytes);
    packet_origin origin;
    packet found;
    buffer payload = {0};
    const char *fault;
    if (packet_load(&file, position, &origin, &found, &payload, &fault, err) && fault)
        input_damaged(bin, position, err, "%s: %s; no call is lost", name, fault);
    buffer_free(&payload);
}

void packed_file_verify(const dumpi_trace *trace, dumpi_error *err) {
    const input *bin = &trace->bin;
    const catalog *all = &bin->packed->packets;
    if (trace->shot)
        return;
    if (all->spare) {
        verify_copy(bin, 0, "the first packet", err);
        verify_copy(bin, all->spare, "the copy of the first packet", err);
    }
    if (all->is_indexed || trace->chunks.loss.result == DUMPI_ECUT)
        return;
    if (all->strays)
        input_damaged(bin, all->first_stray, err, "%" PRIu64 " bytes are no packet of this trace: %s",
                      all->strays, all->stray_fault);
    input_damaged(bin, bin->packed->file_size, err,
                  "the index of packets is missing or wrong; the file is read without it");
}

bool packed_file_lacks_definitions(const dumpi_trace *trace, size_t index) {
    const image *packed = trace->bin.packed;
    const chunk_place *place = supply_place(&trace->chunks, index);
    if (!packed || place->extension_input != &trace->bin || !packed->packets.split)
        return false;
    const catalog *all = &packed->packets;
    uint64_t start = place->piece.extension_offset - all->split, end = start + place->piece.extension_length;
    size_t i = catalog_find(all, start, true);
    if (i == all->count)
        return false;
    for (; i < all->count && catalog_at(all, i)->entries_offset < end; i++)
        if ((catalog_at(all, i)->flags & (PACKET_CHUNK | PACKET_DEFINES)) != PACKET_CHUNK)
            return false;
    return true;
}
