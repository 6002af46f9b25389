#include "lib/names_file.h"

#include "base/checksum.h"
#include "lib/names_format.h"
#include "pack/compressor.h"
#include <stdlib.h>

typedef struct encoder {
    buffer texts, rows;
    table numbers; /* size_t from 1, by text */
} encoder;

static void put_reference(encoder *to, const char *text) {
    if (!text || !*text) {
        buffer_varint(&to->rows, NAMES_NO_TEXT);
        return;
    }
    size_t *number = table_at(&to->numbers, table_key_of_text(text));
    buffer_varint(&to->rows, *number ? NAMES_NEXT_TEXT + 1 + to->numbers.count - *number : NAMES_NEXT_TEXT);
    if (!*number) {
        *number = to->numbers.count;
        buffer_append(&to->texts, text, strlen(text) + 1);
    }
}

static void put_chain(encoder *to, const code_line *line) {
    uint8_t depth = 0;
    for (const code_line *each = line; each; each = each->outer)
        depth++;
    buffer_u8(&to->rows, depth);
    for (; line; line = line->outer) {
        put_reference(to, line->function);
        put_reference(to, line->file);
        if (line->file && *line->file)
            buffer_varint(&to->rows, (uint64_t)line->number);
    }
}

static int by_value(const void *one, const void *other) {
    return COMPARE(*(const uint64_t *)one, *(const uint64_t *)other);
}

static void put_module(encoder *to, const kept_module *module) {
    ARRAY_OF(uint64_t) addresses = {0};
    const void *value;
    for (size_t at = 0; (value = table_next(&module->lines, &at));)
        *ARRAY_ADD(addresses) = (uint64_t)table_key_of_value(value).parts[0];
    ARRAY_SORT(addresses, by_value);
    put_reference(to, module->build_id);
    put_reference(to, module->path);
    buffer_varint(&to->rows, module->stamp);
    buffer_varint(&to->rows, addresses.count);
    for (size_t i = 0; i < addresses.count; i++)
        buffer_varint(&to->rows, addresses.items[i] - (i ? addresses.items[i - 1] : 0));
    for (size_t i = 0; i < addresses.count; i++)
        put_chain(to, kept_names_line(module, addresses.items[i]));
    free(addresses.items);
}

static int by_identity(const void *one, const void *other) {
    const kept_module *left = one, *right = other;
    int order = strcmp(left->build_id, right->build_id);
    return order ? order : strcmp(left->path, right->path);
}

static void put_run(compressor *tool, const buffer *bytes, buffer *out) {
    out->failed |= bytes->failed || bytes->length > NAMES_MOST_BYTES;
    if (tool) {
        compressor_put(tool, bytes->bytes, bytes->length, COMPRESS_WELL, out);
    } else {
        buffer_varint(out, bytes->length);
        buffer_varint(out, bytes->length);
        buffer_append(out, bytes->bytes, bytes->length);
    }
}

void names_file_encode(const kept_names *all, bool packs, buffer *out) {
    ARRAY_OF(kept_module) modules = {0};
    const kept_module *module;
    for (size_t at = 0; (module = table_next(&all->modules, &at));)
        *ARRAY_ADD(modules) = *module;
    ARRAY_SORT(modules, by_identity);
    encoder to = {.numbers = TABLE_OF(size_t)};
    for (size_t i = 0; i < modules.count; i++)
        put_module(&to, &modules.items[i]);

    compressor *tool = NULL;
    if (packs)
        (void)compressor_open(&tool, NULL);
    size_t start = out->length;
    buffer_append(out, NAMES_MAGIC, NAMES_MAGIC_SIZE);
    buffer_u8(out, NAMES_VERSION);
    buffer_u64(out, all->run_id);
    put_run(tool, &to.texts, out);
    put_run(tool, &to.rows, out);
    if (!out->failed)
        buffer_u64(out, checksum_of(out->bytes + start, out->length - start));
    compressor_close(tool);
    buffer_free(&to.texts);
    buffer_free(&to.rows);
    table_free(&to.numbers);
    free(modules.items);
}
