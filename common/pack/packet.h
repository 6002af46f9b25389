/* The head of a packet; docs/packed-format.md has its bytes.
 *
 * A packed file holds two streams. One is the plain file's extension stream; the main one is all the rest of
 * that file. A packet holds a piece of each. */
#ifndef DUMPI_PACK_PACKET_H
#define DUMPI_PACK_PACKET_H

#include "base/buffer.h"
#include "base/bytes.h"
#include <dumpi/result.h>

#define PACKET_MARKER UINT64_C(0x64756d70692b2b4b)       /* "dumpi++K" */
#define PACKED_INDEX_MARKER UINT64_C(0x64756d70692b2b58) /* "dumpi++X" */

enum { PACKED_VERSION = 1, PACKET_HEAD_MOST = 8 + 2 + UINT8_MAX + 8, PACKED_TRAILER_SIZE = 16 };
enum { LIMIT_PAYLOAD = 16 << 20, LIMIT_PACKETS = 1 << 24 };

enum {
    PACKET_COLUMNS = 1 << 0,    /* else its two pieces are compressed as they are */
    PACKET_CHUNK = 1 << 1,      /* it holds a chunk, or a part of one */
    PACKET_CONTINUES = 1 << 2,  /* the chunk of the packet before */
    PACKET_CHECKPOINT = 1 << 3, /* that chunk is one */
    PACKET_DEFINES = 1 << 4,    /* it may define something other than a datatype */
    PACKET_INDEX = 1 << 5,
    PACKET_LOST = 1 << 30 /* never stored: it stands for packets that are not there */
};

/* The same in all packets of a file. */
typedef struct packet_origin {
    uint64_t run_id;
    uint32_t rank;
    uint32_t resolution_ns; /* that the times were rounded to, or 0 */
} packet_origin;

typedef struct packet {
    uint64_t position; /* of its head, in the packed file */
    uint32_t sequence, flags;
    uint32_t head_size, payload_size;
    uint64_t offset, length;                 /* in the main stream */
    uint64_t entries_offset, entries_length; /* in the extension stream */
    /* With PACKET_CHUNK, how many bytes of the chunk's records lie before it. Else 0, or the offset in the
     * main stream at which the extension stream belongs. */
    uint64_t base;
    uint64_t first_call, calls;
    int64_t first_start_ns; /* no call in it began earlier */
    int64_t first_end_ns, last_end_ns;
    int16_t cpu_era, wall_era;
} packet;

static inline uint64_t packet_end(const packet *item) {
    return item->position + item->head_size + item->payload_size;
}

/* The fields that the head and the index share. */
void packet_put_description(buffer *out, const packet *item);
/* False if they are malformed, or claim more than a packet may hold. */
bool packet_take_description(cursor *in, packet *out);

/* Appends the head of a packet with this payload, and sets the two sizes. */
void packet_put_head(buffer *out, const packet_origin *origin, packet *item, const buffer *payload);

/* Sets all but `position`. DUMPI_EFORMAT for a later version, DUMPI_ECUT if `in` ends too early, else
 * DUMPI_EDAMAGED; `*fault` is then a clause that says why. */
dumpi_result packet_take_head(cursor in, packet_origin *origin, packet *out, uint64_t *payload_sum,
                              const char **fault);

#endif
