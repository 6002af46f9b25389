#include "pack/times.h"

#include "codec/extension.h"
#include <stdlib.h>

enum { LIMIT_TEMPLATES = 2 * LIMIT_PACKET + LIMIT_FAMILIES * 2 * VARINT_MAX };

typedef struct family {
    const uint8_t *template; /* the ways follow it */
    uint32_t length, count, next_row;
    uint16_t kind;
    uint8_t counters;
    bool is_call;
} family;

struct column_decoder {
    compressor *tool;
    buffer templates, order, columns;
    buffer families;    /* of family */
    buffer calls, rows; /* of pointers */
    size_t family_count, item_count, call_count, counter_count;
    time_columns times;
};

column_decoder *column_decoder_new(compressor *tool) {
    column_decoder *coder = calloc(1, sizeof *coder);
    if (coder)
        coder->tool = tool;
    return coder;
}

#define EACH_BUFFER(coder)                                                                                   \
    {                                                                                                        \
        &(coder)->templates, &(coder)->order, &(coder)->columns, &(coder)->families, &(coder)->calls,        \
            &(coder)->rows                                                                                   \
    }

void column_decoder_free(column_decoder *coder) {
    if (!coder)
        return;
    buffer *const all[] = EACH_BUFFER(coder);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
    times_free(&coder->times);
    free(coder);
}

static family *families_of(const column_decoder *coder) {
    return (family *)(void *)coder->families.bytes;
}

static uint8_t **pointers_in(const buffer *list) {
    return (uint8_t **)(void *)list->bytes;
}

/* The bytes that say where a call's times and counters lie are the same in all of a family. */
static bool check_call(family *kin) {
    const uint8_t *ways = kin->template + kin->length;
    if (!columns_prefix_size(kin->template, kin->length) || ways[PREFIX_MASK_AT])
        return false;
    unsigned mask = kin->template[PREFIX_MASK_AT];
    if (!(mask & DUMPI_HAS_COUNTERS))
        return true;
    kin->counters = kin->template[prefix_size(mask)];
    return !ways[prefix_size(mask)];
}

static bool take_families(column_decoder *coder) {
    buffer_clear(&coder->families);
    cursor in = cursor_over(coder->templates.bytes, coder->templates.length);
    for (coder->family_count = 0; cursor_left(&in); coder->family_count++) {
        uint64_t kind = cursor_varint(&in), length = cursor_varint(&in);
        if (coder->family_count == LIMIT_FAMILIES || kind > 1 + UINT8_MAX || length > LIMIT_PACKET)
            return false;
        family kin = {.template = cursor_take(&in, 2 * length),
                      .length = (uint32_t)length,
                      .kind = (uint16_t)kind,
                      .is_call = kind == KIND_RECORD || kind == 1 + ENTRY_CALL};
        if (in.overrun || (kin.is_call && !check_call(&kin)))
            return false;
        buffer_append(&coder->families, &kin, sizeof kin);
    }
    return !coder->families.failed;
}

/* A varint of one or two bytes. The slack after the run makes the second safe to read. */
SPECIALIZED size_t take_family_number(const uint8_t **at) {
    size_t number = *(*at)++;
    return LIKELY(number < 0x80) ? number : number - 0x80 + ((size_t) * (*at)++ << 7);
}

/* Also checks that the items fill the stretch exactly, so that placing them needs no checks. */
static bool count_items(column_decoder *coder, const stretch *out) {
    family *families = families_of(coder);
    const uint8_t *at = coder->order.bytes, *end = at + coder->order.length;
    while (at < end) {
        size_t number = take_family_number(&at);
        if (UNLIKELY(number >= coder->family_count))
            return false;
        families[number].count++;
    }
    uint64_t body = 0, entries = 0;
    coder->item_count = coder->call_count = coder->counter_count = 0;
    for (family *kin = families; kin < families + coder->family_count; kin++) {
        if (!kin->count)
            return false;
        kin->next_row = (uint32_t)coder->item_count;
        coder->item_count += kin->count;
        coder->call_count += kin->is_call ? kin->count : 0;
        coder->counter_count += (size_t)kin->count * kin->counters;
        if (kin->kind == KIND_RECORD)
            body += (uint64_t)kin->count * kin->length;
        else
            entries += (uint64_t)kin->count * (ENTRY_HEAD_SIZE + kin->length);
    }
    return at == end && coder->item_count <= LIMIT_ITEMS && body == out->body_length &&
           entries == out->entries_length && buffer_reserve(&coder->rows, coder->item_count * sizeof at) &&
           buffer_reserve(&coder->calls, (coder->call_count + 1) * sizeof at);
}

static void place_items(const column_decoder *coder, const stretch *out) {
    family *families = families_of(coder);
    uint8_t **rows = pointers_in(&coder->rows), **calls = pointers_in(&coder->calls);
    uint8_t *body = (uint8_t *)out->body, *entries = (uint8_t *)out->entries;
    for (const uint8_t *at = coder->order.bytes, *end = at + coder->order.length; at < end;) {
        family *kin = &families[take_family_number(&at)];
        uint8_t *item = body;
        if (LIKELY(kin->kind == KIND_RECORD)) {
            body += kin->length;
        } else {
            item = entries + ENTRY_HEAD_SIZE;
            entries = entry_close(entries, item + kin->length, (uint8_t)(kin->kind - 1),
                                  (uint32_t)(out->anchor_base + (size_t)(body - out->body)));
        }
        if (LIKELY(kin->length <= COMPRESSOR_SLACK))
            memcpy(item, kin->template, COMPRESSOR_SLACK);
        else
            memcpy(item, kin->template, kin->length);
        rows[kin->next_row++] = *calls = item;
        calls += kin->is_call;
    }
}

static bool fill_columns(const column_decoder *coder) {
    cursor in = cursor_over(coder->columns.bytes, coder->columns.length);
    for (const family *kin = families_of(coder); kin < families_of(coder) + coder->family_count; kin++) {
        const size_t count = kin->count - 1;
        uint8_t *const *rows = pointers_in(&coder->rows) + kin->next_row - count;
        const uint8_t *ways = kin->template + kin->length;
        for (size_t at = 0; at < kin->length; at++) {
            if (ways[at] == WAY_CONSTANT)
                continue;
            const uint8_t *column = cursor_take(&in, count);
            if (in.overrun || ways[at] > WAY_DIFFERENCES)
                return false;
            uint8_t value = kin->template[at];
            if (ways[at] == WAY_VALUES)
                for (size_t row = 0; row < count; row++)
                    rows[row][at] = column[row];
            else
                for (size_t row = 0; row < count; row++)
                    rows[row][at] = value += column[row];
        }
    }
    return !cursor_left(&in);
}

static bool decode(column_decoder *coder, cursor *in, const stretch *out) {
    if (!compressor_take(coder->tool, in, LIMIT_TEMPLATES, &coder->templates) ||
        !compressor_take(coder->tool, in, 2 * (size_t)LIMIT_ITEMS, &coder->order) ||
        !compressor_take(coder->tool, in, LIMIT_PACKET, &coder->columns) || !take_families(coder) ||
        !coder->family_count || !count_items(coder, out))
        return false;
    place_items(coder, out);
    return fill_columns(coder) && times_decode(&coder->times, coder->tool, in, pointers_in(&coder->calls),
                                               coder->call_count, coder->counter_count);
}

dumpi_result columns_decode(column_decoder *coder, cursor in, const stretch *out) {
    if (decode(coder, &in, out))
        return DUMPI_OK;
    bool failed = times_failed(&coder->times);
    buffer *const all[] = EACH_BUFFER(coder);
    for (size_t i = 0; i < COUNT_OF(all); i++)
        failed |= all[i]->failed;
    return failed ? DUMPI_ENOMEM : DUMPI_EDAMAGED;
}
