#include "container/sample_log.h"

void sample_log_put(buffer *out, int64_t *last_ns, sample_item item) {
    buffer_varint(out, (uint64_t)item.number * SAMPLE_ITEM_KINDS + item.kind);
    if (item.kind == SAMPLE_TAKEN) {
        buffer_signed(out, (int64_t)((uint64_t)item.value - (uint64_t)*last_ns));
        *last_ns = item.value;
    } else if (item.kind != SAMPLE_PATH) {
        buffer_varint(out, (uint64_t)item.value);
    }
}

bool sample_log_next(cursor *in, int64_t *last_ns, sample_item *out) {
    if (!cursor_left(in))
        return false;
    uint64_t head = cursor_varint(in), number = head / SAMPLE_ITEM_KINDS;
    *out = (sample_item){(sample_item_kind)(head % SAMPLE_ITEM_KINDS), (uint32_t)number, 0};
    if (out->kind == SAMPLE_TAKEN) {
        out->value = *last_ns = (int64_t)((uint64_t)*last_ns + (uint64_t)cursor_signed(in));
    } else if (out->kind != SAMPLE_PATH) {
        out->value = (int64_t)cursor_varint(in);
        in->overrun |= out->value < 0;
    }
    in->overrun |= number > UINT32_MAX ||
                   (out->kind == SAMPLE_LANE && (number >= LIMIT_SAMPLE_LANES || out->value > UINT32_MAX));
    return !in->overrun;
}

void address_log_put(buffer *out, const address_item *item) {
    buffer_varint(out, item->file ? 0 : item->module + 1);
    buffer_varint(out, item->offset);
    if (item->file) {
        buffer_text(out, item->file);
        buffer_text(out, item->build_id);
    } else {
        buffer_varint(out, item->to_function);
    }
}

bool address_log_next(cursor *in, address_item *out) {
    if (!cursor_left(in))
        return false;
    uint64_t head = cursor_varint(in);
    *out = (address_item){.offset = cursor_varint(in)};
    if (head) {
        out->module = head - 1;
        out->to_function = cursor_varint(in);
    } else {
        out->file = cursor_text(in, NULL);
        out->build_id = cursor_text(in, NULL);
    }
    return !in->overrun;
}
