#include "convert/heph/reader.h"

#include "lib/progress.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PACKET_HEAD = 8, PROGRESS_SHIFT = 20 };

heph_reader *heph_open(target *to) {
    heph_reader *in = memory_zeroed(1, sizeof *in);
    in->to = to;
    if (file_view_open(&in->file, to->source)) {
        in->end_offset = in->file.length;
        return in;
    }
    target_fail(to, "%s", strerror(in->file.error));
    heph_close(in);
    return NULL;
}

void heph_close(heph_reader *in) {
    if (in)
        file_view_close(&in->file);
    free(in);
}

static bool report(const heph_reader *in, const char *fault) {
    if (!in->is_quiet)
        target_damage(in->to, "offset %" PRIu64 ": %s", in->offset,
                      in->file.error ? strerror(in->file.error) : fault);
    return false;
}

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
    if (packet.overrun)
        return report(in, "the event is longer than its packet");
    *put_bytes((uint8_t *)in->description, description, length) = '\0';
    event->description = in->description;
    in->attributes = packet;
    return true;
}

static void show_progress(const heph_reader *in) {
    double done = (double)(in->next_offset - in->first_offset) / (double)(in->end_offset - in->first_offset);
    if (in->to->piece)
        target_progress(in->to, done);
    else
        progress_update(done);
}

bool heph_next_event(heph_reader *in) {
    while (!in->to->failed && in->next_offset < in->end_offset) {
        if (in->offset >> PROGRESS_SHIFT != in->next_offset >> PROGRESS_SHIFT)
            show_progress(in);
        in->offset = in->next_offset;
        in->next_offset = in->end_offset;
        const uint8_t *head = file_view_at(&in->file, in->offset, PACKET_HEAD);
        uint32_t magic = head ? load_u32(head) : 0, size = head ? load_u32(head + sizeof magic) : 0;
        if (head && ((magic != HEPH_EVENT_MAGIC && magic != HEPH_METADATA_MAGIC) || size < PACKET_HEAD))
            return report(in, "no packet begins here");
        const uint8_t *packet = head ? file_view_at(&in->file, in->offset, size) : NULL;
        if (!packet)
            return report(in, "the file ends within this packet");
        const uint8_t *body = packet + PACKET_HEAD;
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
    out->is_array = type & HEPH_ARRAY;
    out->count = out->is_array ? cursor_u16(attributes) : 1;
    out->values = *attributes;
    if (out->type == HEPH_STRING)
        for (size_t i = 0; i < out->count && !attributes->overrun; i++)
            cursor_take(attributes, cursor_u16(attributes));
    else
        cursor_take(attributes, 8 * out->count);
    attributes->overrun |= out->type < HEPH_UNSIGNED || out->type > HEPH_STRING;
    return !attributes->overrun;
}
