#include "import/heph_reader.h"

#include "frame/progress.h"

enum { PACKET_HEAD = 8, PROGRESS_SHIFT = 20 };

static void read_option(heph_reader *in, cursor packet) {
    uint16_t length = cursor_u16(&packet);
    const uint8_t *name = cursor_take(&packet, length);
    uint64_t value = cursor_u64(&packet);
    if (!packet.overrun && length == strlen("epoch") && memcmp(name, "epoch", length) == 0 &&
        value <= INT64_MAX)
        in->epoch_ns = (int64_t)value;
}

static bool read_event(heph_reader *in, cursor packet) {
    heph_event *event = &in->event;
    event->stream = cursor_u32(&packet);
    event->counter = cursor_u32(&packet);
    event->substream = cursor_u64(&packet);
    event->start_ns = cursor_u64(&packet);
    event->end_ns = cursor_u64(&packet);
    uint16_t length = cursor_u16(&packet);
    const uint8_t *description = cursor_take(&packet, length);
    if (packet.overrun) {
        target_damage(in->to, "offset %zu: the event is longer than its packet", in->offset);
        return false;
    }
    *put_bytes((uint8_t *)in->description, description, length) = '\0';
    event->description = in->description;
    in->attributes = packet;
    return true;
}

bool heph_next_event(heph_reader *in) {
    while (!in->to->failed && in->next_offset < in->file.length) {
        if (in->offset >> PROGRESS_SHIFT != in->next_offset >> PROGRESS_SHIFT)
            progress_update((double)in->next_offset / (double)in->file.length);
        in->offset = in->next_offset;
        in->next_offset = in->file.length;
        cursor rest = cursor_over(in->file.bytes + in->offset, in->file.length - in->offset);
        uint32_t magic = cursor_u32(&rest), size = cursor_u32(&rest);
        if (!rest.overrun &&
            ((magic != HEPH_EVENT_MAGIC && magic != HEPH_METADATA_MAGIC) || size < PACKET_HEAD)) {
            target_damage(in->to, "offset %zu: no packet begins here", in->offset);
            return false;
        }
        const uint8_t *body = cursor_take(&rest, size - PACKET_HEAD);
        if (rest.overrun) {
            target_damage(in->to, "offset %zu: the file ends within this packet", in->offset);
            return false;
        }
        in->next_offset = in->offset + size;
        if (magic == HEPH_METADATA_MAGIC)
            read_option(in, cursor_over(body, size - PACKET_HEAD));
        else if (read_event(in, cursor_over(body, size - PACKET_HEAD)))
            return true;
    }
    return false;
}

bool heph_next_field(cursor *attributes, heph_field *out) {
    if (!cursor_left(attributes))
        return false;
    out->name_length = cursor_u16(attributes);
    out->name = (const char *)cursor_take(attributes, out->name_length);
    uint8_t type = cursor_u8(attributes);
    out->type = type & (uint8_t)~HEPH_ARRAY;
    out->count = type & HEPH_ARRAY ? cursor_u16(attributes) : 1;
    out->values = *attributes;
    if (out->type == HEPH_STRING)
        for (size_t i = 0; i < out->count && !attributes->overrun; i++)
            cursor_take(attributes, cursor_u16(attributes));
    else
        cursor_take(attributes, 8 * out->count);
    attributes->overrun |= out->type < HEPH_UNSIGNED || out->type > HEPH_STRING;
    return !attributes->overrun;
}
