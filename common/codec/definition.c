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

uint8_t *definition_encode(uint8_t *at, const dumpi_definition *definition, uint32_t anchor) {
    size_t count = field_count(definition);
    uint8_t *end = put_varint(at + ENTRY_HEAD_SIZE, definition->kind);
    end = put_varint(put_signed(end, definition->id), count);
    for (size_t i = 0; i < count; i++)
        end = put_signed(end, definition->fields[i]);
    return entry_close(at, put_text(end, definition->name, name_length(definition)), ENTRY_DEFINITION,
                       anchor);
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
