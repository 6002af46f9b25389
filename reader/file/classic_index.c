#include "file/classic_index.h"

#include "base/bytes.h"

enum { WORD = 8, OLDEST_INDEX_SIZE = 40 };

bool classic_index_find(const input *in, classic_index *out) {
    for (size_t size = INDEX_SIZE; size >= OLDEST_INDEX_SIZE; size -= WORD) {
        uint8_t bytes[INDEX_SIZE];
        *out = (classic_index){.offset = in->bytes.size - size};
        if (in->bytes.size < WORD + size || source_read(&in->bytes, out->offset, bytes, size, NULL) ||
            load_u64(bytes) != CLASSIC_MAGIC)
            continue;
        size_t slots = size / WORD - 1;
        for (size_t i = 0; i < slots; i++)
            out->slots[INDEX_SLOTS - slots + i] = load_u64(bytes + WORD * (i + 1));
        /* A full index that has lost its last words looks like an old one, but misses the footer. */
        return size == INDEX_SIZE || input_has_marker(in, out->slots[INDEX_FOOTER], FOOTER_MAGIC);
    }
    return false;
}

uint64_t classic_index_room(const classic_index *index, uint64_t offset) {
    uint64_t end = index->offset;
    for (size_t i = 0; i < INDEX_SLOTS; i++)
        if (index->slots[i] > offset && index->slots[i] < end)
            end = index->slots[i];
    return end > offset ? end - offset : 0;
}
