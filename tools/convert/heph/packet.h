/* The packets of Heph's trace format 0.1.0, built in an output in memory. All numbers are big-endian. */
#ifndef DUMPI_CONVERT_HEPH_PACKET_H
#define DUMPI_CONVERT_HEPH_PACKET_H

#include "base/bytes.h"
#include "lib/output.h"

#define HEPH_METADATA_MAGIC UINT32_C(0x75d11d4d)
#define HEPH_EVENT_MAGIC UINT32_C(0xc1fc1fb7)

enum {
    HEPH_UNSIGNED = 0x01,
    HEPH_SIGNED = 0x02,
    HEPH_DOUBLE = 0x03,
    HEPH_STRING = 0x04,
    HEPH_ARRAY = 0x80,
    HEPH_MOST_ITEMS = 0xffff /* of an array, and bytes of a string */
};

typedef struct heph_event {
    uint32_t stream, counter;
    uint64_t substream, start_ns, end_ns;
    const char *description;
} heph_event;

static inline void heph_count(output *packet, size_t count) {
    put_u16(output_take(packet, 2), (uint16_t)count);
}

static inline void heph_number(output *packet, uint64_t bits) {
    put_u64(output_take(packet, 8), bits);
}

static inline void heph_string(output *packet, const char *text, size_t length) {
    heph_count(packet, length);
    output_bytes(packet, text, length);
}

/* Begins an attribute whose name is the three parts together. Its value follows. */
static inline void heph_attribute(output *packet, const char *prefix, const char *name, const char *suffix,
                                  uint8_t type) {
    size_t before = *prefix ? strlen(prefix) : 0, length = strlen(name), after = *suffix ? strlen(suffix) : 0;
    uint8_t *at =
        put_u16(output_take(packet, before + length + after + 3), (uint16_t)(before + length + after));
    put_u8(put_bytes(put_bytes(put_bytes(at, prefix, before), name, length), suffix, after), type);
}

static inline void heph_begin(output *packet, uint32_t magic) {
    output_clear(packet);
    put_u32(output_take(packet, 8), magic);
}

static inline void heph_end(output *packet) {
    put_u32((uint8_t *)packet->start + 4, (uint32_t)output_length(packet));
}

/* Attributes and heph_end() follow. */
static inline void heph_begin_event(output *packet, const heph_event *event) {
    heph_begin(packet, HEPH_EVENT_MAGIC);
    uint8_t *at = put_u32(put_u32(output_take(packet, 32), event->stream), event->counter);
    put_u64(put_u64(put_u64(at, event->substream), event->start_ns), event->end_ns);
    heph_string(packet, event->description, strlen(event->description));
}

static inline void heph_epoch(output *packet, uint64_t epoch_ns) {
    heph_begin(packet, HEPH_METADATA_MAGIC);
    heph_string(packet, "epoch", strlen("epoch"));
    heph_number(packet, epoch_ns);
    heph_end(packet);
}

#endif
