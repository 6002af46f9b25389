#include "container/fact.h"

void fact_encode(const fact *item, buffer *out) {
    size_t start = out->length;
    buffer_u32(out, 0);
    buffer_varint(out, item->type);
    buffer_varint(out, item->key);
    buffer_varint(out, item->offset);
    buffer_text(out, item->name);
    buffer_text(out, item->value);
    size_t count = FACT_NUMBERS;
    while (count && !item->numbers[count - 1])
        count--;
    for (size_t i = 0; i < count; i++)
        buffer_varint(out, item->numbers[i]);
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
    for (size_t i = 0; i < FACT_NUMBERS; i++)
        out->numbers[i] = out->type == FACT_FRAME && cursor_left(&fields) ? cursor_varint(&fields) : 0;
    in->overrun |= fields.overrun;
    return !in->overrun;
}
