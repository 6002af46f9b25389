/* Where the packets of a file lie and what they hold: from its index, or from their heads. */
#ifndef DUMPI_PACK_CATALOG_H
#define DUMPI_PACK_CATALOG_H

#include "base/source.h"
#include "pack/compressor.h"
#include "pack/packet.h"

/* The packets cover both streams with no gap, since one with PACKET_LOST stands in for those that are not
 * there. Start from {0}. */
typedef struct catalog {
    packet_origin origin;
    buffer list; /* of packet */
    size_t count;
    uint64_t spare; /* the position of the first packet's copy, or 0 */
    uint64_t main_size, entries_size;
    uint64_t split;  /* where in the main stream the extension stream belongs; 0 if no packet says */
    bool is_indexed; /* the index was read */
    bool has_end;    /* a packet was found that follows all data */
    uint64_t first_stray, strays; /* bytes that a scan found to be no part of a packet of this trace */
    const char *stray_fault;
} catalog;

static inline packet *catalog_at(const catalog *all, size_t index) {
    return (packet *)(void *)all->list.bytes + index;
}

/* Both replace what the catalog held. `file` has no layer. Messages do not name the file. The first falls
 * back on the second. */
dumpi_result catalog_read(catalog *all, const source *file, compressor *tool, dumpi_error *err);
dumpi_result catalog_scan(catalog *all, const source *file, dumpi_error *err);
void catalog_free(catalog *all);

/* Appends the payload of an index. */
void catalog_put_index(const catalog *all, compressor *tool, buffer *out);

/* The packet that holds this byte of the main stream, or of the extension stream. */
size_t catalog_find(const catalog *all, uint64_t offset, bool in_entries);

/* Loads and verifies the packet at `position`, and leaves its payload in `storage`. Fails as
 * packet_take_head() does, or with a failure of reading, for which `*fault` is NULL. */
dumpi_result packet_load(const source *file, uint64_t position, packet_origin *origin, packet *out,
                         buffer *storage, const char **fault, dumpi_error *err);

#endif
