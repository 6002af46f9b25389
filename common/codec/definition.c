#include "codec/extension.h"

#include "base/compiler.h"

static size_t field_count(const dumpi_definition *definition) {
    size_t count = COUNT_OF(definition->fields);
    while (count > 0 && definition->fields[count - 1] == 0)
        count--;
    return count;
}

static size_t name_length(const dumpi_definition *definition) {
    return definition->name ? strlen(definition->name) : 0;
}

size_t definition_bound(const dumpi_definition *definition) {
    return ENTRY_HEAD_SIZE + (field_count(definition) + 5) * VARINT_MAX + name_length(definition);
}

SPECIALIZED uint8_t *put_definition(uint8_t *at, dumpi_kind kind, int64_t id, const int64_t *fields,
                                    size_t count, const char *name, size_t length, uint32_t anchor) {
    uint8_t *end = put_varint(put_signed(put_varint(at + ENTRY_HEAD_SIZE, kind), id), count);
    for (size_t i = 0; i < count; i++)
        end = put_signed(end, fields[i]);
    return entry_close(at, put_text(end, name, length), ENTRY_DEFINITION, anchor);
}

uint8_t *definition_encode(uint8_t *at, const dumpi_definition *definition, uint32_t anchor) {
    return put_definition(at, definition->kind, definition->id, definition->fields, field_count(definition),
                          definition->name, name_length(definition), anchor);
}

uint8_t *definition_encode_datatype(uint8_t *at, int64_t id, int64_t size, uint32_t anchor) {
    return put_definition(at, DUMPI_KIND_DATATYPE, id, &size, size != 0, "", 0, anchor);
}

bool definition_decode(cursor payload, dumpi_definition *out) {
    uint64_t kind = cursor_varint(&payload);
    *out = (dumpi_definition){.kind = kind < DUMPI_KIND_LIMIT ? (dumpi_kind)kind : DUMPI_KIND_LIMIT,
                              .fields = {0}};
    out->id = cursor_signed(&payload);
    uint64_t count = cursor_varint(&payload);
    for (uint64_t i = 0; i < count && !payload.overrun; i++) {
        int64_t value = cursor_signed(&payload);
        if (i < COUNT_OF(out->fields))
            out->fields[i] = value;
    }
    out->name = cursor_text(&payload, NULL);
    return !payload.overrun;
}
