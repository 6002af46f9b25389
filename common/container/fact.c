#include "container/fact.h"

void fact_encode(const fact *item, buffer *out) {
    size_t start = out->length;
    buffer_u32(out, 0);
    buffer_varint(out, item->type);
    buffer_varint(out, item->key);
    buffer_varint(out, item->offset);
    buffer_text(out, item->name);
    buffer_text(out, item->value);
    buffer_append(out, item->data, item->data_length);
    if (!out->failed)
        put_u32(out->bytes + start, (uint32_t)(out->length - start - 4));
}

bool fact_next(cursor *in, fact *out) {
    if (cursor_left(in) == 0)
        return false;
    uint32_t length = cursor_u32(in);
    const uint8_t *bytes = cursor_take(in, length);
    cursor fields = cursor_over(bytes, bytes ? length : 0);
    out->type = (uint32_t)cursor_varint(&fields);
    out->key = cursor_varint(&fields);
    out->offset = cursor_varint(&fields);
    out->name = cursor_text(&fields, NULL);
    out->value = cursor_text(&fields, NULL);
    out->data = fields.at;
    out->data_length = cursor_left(&fields);
    in->overrun |= fields.overrun;
    return !in->overrun;
}
