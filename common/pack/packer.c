#include "pack/packer.h"

#include "base/error.h"
#include "base/file.h"
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { BYTES_PER_PACKET = 256 << 10 };

/* Leaves numbers for the packets that finish the file. */
enum { LIMIT_CHUNK_PACKETS = LIMIT_PACKETS - LIMIT_PACKETS / 16 };

dumpi_result packer_open(columns_style style, packer **out, dumpi_error *err) {
    packer *made = *out = calloc(1, sizeof *made);
    if (!made)
        return error_no_memory(err);
    made->origin.resolution_ns = style.resolution_ns;
    dumpi_result result = compressor_open(&made->tool, err);
    if (!result && !(made->columns = column_encoder_new(made->tool, style)))
        result = error_no_memory(err);
    if (result) {
        packer_free(made);
        *out = NULL;
    }
    return result;
}

void packer_free(packer *out) {
    if (!out)
        return;
    column_encoder_free(out->columns);
    compressor_close(out->tool);
    buffer_free(&out->pending);
    buffer_free(&out->payload);
    buffer_free(&out->whole);
    free(out);
}

void packer_resume(packer *out, const packet *last) {
    out->next = (packet){.position = packet_end(last),
                         .sequence = last->sequence + 1,
                         .offset = last->offset + last->length,
                         .entries_offset = last->entries_offset + last->entries_length,
                         .first_call = last->first_call + last->calls};
}

static bool fail(int cause) {
    errno = cause;
    return false;
}

/* With the payload that is ready. */
static bool write_packet(packer *out, packet *item) {
    if (item->sequence >= (item->flags & PACKET_CHUNK ? LIMIT_CHUNK_PACKETS : LIMIT_PACKETS))
        return fail(EFBIG);
    buffer_clear(&out->whole);
    packet_put_head(&out->whole, &out->origin, item, &out->payload);
    buffer_append(&out->whole, out->payload.bytes, out->payload.length);
    if (out->payload.failed || out->whole.failed)
        return fail(ENOMEM);
    if (!file_write_at(out->fd, item->position, out->whole.bytes, out->whole.length))
        return false;
    packer_resume(out, item);
    return true;
}

static void put_as_they_are(packer *out, const packet *item, const uint8_t *main, const uint8_t *entries) {
    buffer_clear(&out->payload);
    compressor_put(out->tool, main, (size_t)item->length, COMPRESS_WELL, &out->payload);
    compressor_put(out->tool, entries, (size_t)item->entries_length, COMPRESS_WELL, &out->payload);
}

bool packer_flush(packer *out) {
    if (out->pending.failed)
        return fail(ENOMEM);
    if (!out->pending.length)
        return true;
    packet item = out->next;
    item.length = out->pending.length;
    item.base = out->split;
    put_as_they_are(out, &item, out->pending.bytes, NULL);
    buffer_clear(&out->pending);
    return write_packet(out, &item);
}

bool packer_bytes(packer *out, const void *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        size_t room = BYTES_PER_PACKET - out->pending.length,
               part = length - done < room ? length - done : room;
        buffer_append(&out->pending, (const uint8_t *)bytes + done, part);
        done += part;
        if (part == room && !packer_flush(out))
            return false;
    }
    return true;
}

void packer_place_entries(packer *out) {
    out->split = out->next.offset + out->pending.length;
}

static int64_t first_start_of(const packer *out, const chunk *piece, const columns_summary *taken) {
    if (taken->starts_earlier)
        return INT64_MIN;
    if (taken->first_start == INT64_MAX)
        return piece->last_end_ns;
    return out->wall_bias * NS_PER_SECOND + piece->wall_era * ERA_NS + taken->first_start;
}

/* What is no sequence of well-formed items, or is one item beyond a packet's size, goes as it is. */
static void encode_part(packer *out, const chunk *piece, const stretch *left, bool *as_it_is, packet *item) {
    buffer_clear(&out->payload);
    columns_summary taken =
        *as_it_is ? (columns_summary){0} : columns_encode(out->columns, left, &out->payload);
    *as_it_is = !taken.body_length && !taken.entries_length;
    if (*as_it_is) {
        item->length = left->body_length < LIMIT_PACKET ? left->body_length : LIMIT_PACKET;
        uint64_t room = LIMIT_PACKET - item->length;
        item->entries_length = left->entries_length < room ? left->entries_length : room;
        item->flags |= item->entries_length ? PACKET_DEFINES : 0;
        item->first_start_ns = piece->calls ? INT64_MIN : piece->last_end_ns;
        put_as_they_are(out, item, left->body, left->entries);
        return;
    }
    item->flags |= PACKET_COLUMNS | (taken.defines ? PACKET_DEFINES : 0);
    item->length = taken.body_length;
    item->entries_length = taken.entries_length;
    item->calls = taken.calls;
    item->first_start_ns = first_start_of(out, piece, &taken);
}

static const uint8_t *skip(const uint8_t *bytes, uint64_t length) {
    return length ? bytes + length : bytes;
}

bool packer_chunk(packer *out, const chunk *piece, const uint8_t *body, const uint8_t *entries,
                  const int64_t *first_start_ns) {
    if (!packer_flush(out))
        return false;
    stretch left = {body, entries, (size_t)piece->body_length, (size_t)piece->extension_length, 0};
    uint32_t flags = PACKET_CHUNK | (piece->flags & CHUNK_CHECKPOINT ? PACKET_CHECKPOINT : 0);
    uint64_t calls_left = piece->calls;
    for (bool as_it_is = false, is_last = false; !is_last; flags |= PACKET_CONTINUES) {
        packet item = out->next;
        item.flags = flags;
        item.base = left.anchor_base;
        item.first_call = piece->first_call + (piece->calls - calls_left);
        item.first_end_ns = piece->first_end_ns;
        item.last_end_ns = piece->last_end_ns;
        item.cpu_era = piece->cpu_era;
        item.wall_era = piece->wall_era;
        encode_part(out, piece, &left, &as_it_is, &item);
        left = (stretch){skip(left.body, item.length), skip(left.entries, item.entries_length),
                         left.body_length - (size_t)item.length,
                         left.entries_length - (size_t)item.entries_length, left.anchor_base + item.length};
        is_last = !left.body_length && !left.entries_length;
        item.calls = is_last || item.calls > calls_left ? calls_left : item.calls;
        calls_left -= item.calls;
        item.first_start_ns = first_start_ns ? *first_start_ns : item.first_start_ns;
        if (!write_packet(out, &item))
            return false;
    }
    return true;
}

/* No call can be read without the first packet, so it is there twice. */
static bool write_spare(packer *out, catalog *all, const source *file) {
    const packet *first = all->count ? catalog_at(all, 0) : NULL;
    if (!first || first->flags & PACKET_LOST)
        return true;
    if (source_load(file, first->position, packet_end(first) - first->position, &out->whole, NULL))
        return fail(EIO);
    all->spare = out->next.position;
    out->next.position += out->whole.length;
    return file_write_at(out->fd, all->spare, out->whole.bytes, out->whole.length);
}

static bool write_index(packer *out, const catalog *all) {
    packet index = out->next;
    index.flags = PACKET_INDEX;
    index.base = out->split;
    buffer_clear(&out->payload);
    catalog_put_index(all, out->tool, &out->payload);
    uint8_t trailer[PACKED_TRAILER_SIZE];
    put_u64(put_u64(trailer, index.position), PACKED_INDEX_MARKER);
    return write_packet(out, &index) && file_write_at(out->fd, out->next.position, trailer, sizeof trailer) &&
           ftruncate(out->fd, (off_t)(out->next.position + sizeof trailer)) == 0;
}

/* The heads are read back rather than remembered, so that memory does not grow while a job runs. */
bool packer_finish(packer *out) {
    if (!packer_flush(out))
        return false;
    catalog all = {0};
    source file = {.fd = out->fd, .size = out->next.position};
    dumpi_result result = catalog_scan(&all, &file, NULL);
    bool written = result ? fail(result == DUMPI_ENOMEM ? ENOMEM : EIO)
                          : write_spare(out, &all, &file) && write_index(out, &all);
    int cause = errno;
    catalog_free(&all);
    errno = cause;
    return written;
}
