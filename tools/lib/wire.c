#include "lib/wire.h"

#include <stdlib.h>
#include <string.h>

void wire_free(wire *line) {
    free(line->bytes);
    *line = (wire){0};
}

void *wire_extend(wire *line, size_t length) {
    if (!line->bytes || line->capacity - line->length < length) {
        line->capacity = 2 * line->length + length;
        line->bytes = memory_resize(line->bytes, line->capacity, 1);
    }
    line->length += length;
    return line->bytes + line->length - length;
}

void wire_put(wire *line, const void *bytes, size_t length) {
    if (length)
        memcpy(wire_extend(line, length), bytes, length);
}

const void *wire_take(wire *line, size_t length) {
    /* Both ends are this program, so only a fault in it can make them disagree. */
    if (length > line->length - line->position)
        abort();
    line->position += length;
    return length ? line->bytes + line->position - length : "";
}

void wire_carry(wire *line, void *bytes, size_t length) {
    if (!line->is_read)
        wire_put(line, bytes, length);
    else if (length)
        memcpy(bytes, wire_take(line, length), length);
}

void wire_carry_text(wire *line, char **text) {
    size_t size = !line->is_read && *text ? strlen(*text) + 1 : 0;
    WIRE_CARRY(line, size);
    if (line->is_read)
        *text = size ? memory_copy_text(wire_take(line, size)) : NULL;
    else
        wire_put(line, *text, size);
}

void wire_carry_words(wire *line, words *list) {
    WIRE_CARRY_ARRAY(line, *list);
    for (size_t i = 0; i < list->count; i++)
        wire_carry_text(line, &list->items[i]);
}

void *wire_carry_items(wire *line, void *items, size_t *count, size_t *capacity, size_t size) {
    wire_carry(line, count, sizeof *count);
    if (line->is_read) {
        *capacity = *count;
        items = *count ? memory_resize(NULL, *count, size) : NULL;
    }
    wire_carry(line, items, *count * size);
    return items;
}
