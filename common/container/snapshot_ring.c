/* Lists the chunks that the flight recorder's ring still holds. */
#include "container/snapshot_private.h"

#include "base/checksum.h"
#include "base/error.h"
#include "container/owner.h"
#include <stdlib.h>

typedef struct ring_chunk {
    uint64_t sequence, offset, limit;
    bool starts_afresh;
} ring_chunk;

static bool read_chunk(snapshot *shot, const source *from, uint64_t offset, uint64_t limit, logged_chunk *out,
                       uint64_t *end) {
    block found;
    if (block_read(from, offset, limit, &shot->block_storage, &found, NULL) != DUMPI_OK ||
        !logged_chunk_decode(&found, out))
        return false;
    chunk *piece = &out->piece;
    piece->body_offset = piece->extension_offset + piece->extension_length;
    *end = found.end;
    return piece->body_length == found.end - piece->body_offset;
}

static bool is_intact(const uint8_t *memory, const chunk *piece) {
    return checksum_matches(memory + piece->body_offset, (size_t)piece->body_length, piece->body_checksum) &&
           checksum_matches(memory + piece->extension_offset, (size_t)piece->extension_length,
                            piece->extension_checksum);
}

/* A slot's chunks end where the numbering breaks: what follows is left from an earlier lap. */
static void scan_slot(snapshot *shot, const source *from, region slot, bool running, buffer *found) {
    logged_chunk logged;
    uint64_t limit = slot.offset + slot.size, end = 0, expected = 0;
    for (uint64_t at = slot.offset; read_chunk(shot, from, at, limit, &logged, &end); at = end) {
        if ((at > slot.offset && logged.sequence != expected) ||
            (running && !is_intact(from->memory, &logged.piece)))
            return;
        ring_chunk item = {logged.sequence, at, limit,
                           logged.sequence == 0 || (logged.piece.flags & CHUNK_CHECKPOINT)};
        buffer_append(found, &item, sizeof item);
        expected = logged.sequence + 1;
    }
}

static int by_sequence(const void *one, const void *other) {
    uint64_t left = ((const ring_chunk *)one)->sequence, right = ((const ring_chunk *)other)->sequence;
    return (left > right) - (left < right);
}

/* Where the newest unbroken run of chunks can first be understood. False if it has no such place. */
static bool find_start(buffer *found, size_t *start) {
    ring_chunk *chunks = ITEMS_OF(ring_chunk, *found);
    size_t count = COUNT_IN(ring_chunk, *found);
    *start = 0;
    if (count == 0)
        return true;
    qsort(chunks, count, sizeof *chunks, by_sequence);
    for (*start = count - 1; *start > 0 && chunks[*start - 1].sequence + 1 == chunks[*start].sequence;)
        --*start;
    for (size_t at = *start; at < count; at++) {
        if (chunks[at].starts_afresh) {
            *start = at;
            return true;
        }
    }
    return false;
}

/* A running job overwrites its slots, so they are copied first. */
static dumpi_result scan_ring(snapshot *shot, bool running, buffer *found, dumpi_error *err) {
    buffer_clear(found);
    buffer_clear(&shot->memory);
    for (size_t i = 0; i < COUNT_IN(region, shot->regions); i++) {
        region slot = ITEMS_OF(region, shot->regions)[i];
        if (slot.type != BLOCK_SLOT)
            continue;
        if (running) {
            uint8_t *copy = buffer_extend(&shot->memory, (size_t)slot.size);
            dumpi_result result = copy ? source_read(&shot->live, slot.offset, copy, (size_t)slot.size, err)
                                       : error_no_memory(err);
            if (result != DUMPI_OK)
                return result;
            slot.offset = shot->memory.length - slot.size;
        }
        source from = running ? snapshot_memory(shot) : shot->live;
        scan_slot(shot, &from, slot, running, found);
    }
    return found->failed ? error_no_memory(err) : DUMPI_OK;
}

dumpi_result snapshot_list_ring(snapshot *shot, dumpi_error *err) {
    bool running = shot->live.fd >= 0 && owner_state_of(&shot->live) != OWNER_DEAD;
    buffer found = {0};
    size_t start = 0;
    dumpi_result result;
    int tries = running ? 8 : 1;
    do
        result = scan_ring(shot, running, &found, err);
    while (result == DUMPI_OK && !find_start(&found, &start) && --tries > 0);

    source from = running ? snapshot_memory(shot) : shot->live;
    chunk_home home = running ? HOME_MEMORY : HOME_LIVE;
    for (size_t i = start; result == DUMPI_OK && i < COUNT_IN(ring_chunk, found); i++) {
        const ring_chunk *item = &ITEMS_OF(ring_chunk, found)[i];
        logged_chunk logged;
        uint64_t end = 0;
        if (!read_chunk(shot, &from, item->offset, item->limit, &logged, &end)) {
            result = error_set(err, DUMPI_EBUSY, "the flight recorder's ring changed while it was read");
            break;
        }
        snapshot_account(shot, &logged);
        buffer_append(&shot->listed,
                      &(snapshot_chunk){.piece = logged.piece, .body_home = home, .extension_home = home},
                      sizeof(snapshot_chunk));
    }
    buffer_free(&found);
    return result == DUMPI_OK && shot->listed.failed ? error_no_memory(err) : result;
}
