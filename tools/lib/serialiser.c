#include "lib/serialiser.h"

#include <stdlib.h>
#include <string.h>

void serialiser_free(serialiser *data) {
    free(data->bytes);
    *data = (serialiser){0};
}

void *serialiser_extend(serialiser *data, size_t length) {
    if (!data->bytes || data->capacity - data->length < length) {
        data->capacity = 2 * data->length + length;
        data->bytes = memory_resize(data->bytes, data->capacity, 1);
    }
    data->length += length;
    return data->bytes + data->length - length;
}

void serialiser_put(serialiser *data, const void *bytes, size_t length) {
    if (length)
        memcpy(serialiser_extend(data, length), bytes, length);
}

const void *serialiser_take(serialiser *data, size_t length) {
    /* Both ends are this program, so only a fault in it can make them disagree. */
    if (length > data->length - data->position)
        abort();
    data->position += length;
    return length ? data->bytes + data->position - length : "";
}

void serialise_bytes(serialiser *data, void *bytes, size_t length) {
    if (!data->is_read)
        serialiser_put(data, bytes, length);
    else if (length)
        memcpy(bytes, serialiser_take(data, length), length);
}

void serialise_text(serialiser *data, char **text) {
    size_t size = !data->is_read && *text ? strlen(*text) + 1 : 0;
    SERIALISE(data, size);
    if (data->is_read)
        *text = size ? memory_copy_text(serialiser_take(data, size)) : NULL;
    else
        serialiser_put(data, *text, size);
}

void serialise_words(serialiser *data, words *list) {
    SERIALISE_ARRAY(data, *list);
    for (size_t i = 0; i < list->count; i++)
        serialise_text(data, &list->items[i]);
}

bool serialise_optional(serialiser *data, void **item, size_t size) {
    bool is_there = *item;
    SERIALISE(data, is_there);
    if (data->is_read)
        *item = is_there ? memory_zeroed(1, size) : NULL;
    return is_there;
}

void serialise_signature(serialiser *data, const dumpi_signature **signature) {
    unsigned label = !data->is_read && *signature ? (*signature)->label : DUMPI_LABEL_LIMIT;
    SERIALISE(data, label);
    *signature = dumpi_signature_of(label);
}

const void *serialise_constant(serialiser *data, const void *constant) {
    static const char anchor = 0;
    uintptr_t offset = constant ? (uintptr_t)constant - (uintptr_t)&anchor : 0;
    SERIALISE(data, offset);
    return offset ? (const void *)((uintptr_t)&anchor + offset) : NULL;
}

void *serialise_items(serialiser *data, void *items, size_t *count, size_t *capacity, size_t size) {
    serialise_bytes(data, count, sizeof *count);
    if (data->is_read) {
        *capacity = *count;
        items = *count ? memory_resize(NULL, *count, size) : NULL;
    }
    serialise_bytes(data, items, *count * size);
    return items;
}
