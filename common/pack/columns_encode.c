#include "pack/times.h"

#include "codec/classic_fields.h"
#include "codec/extension.h"
#include <stdlib.h>

enum { SLOT_BITS = 13, WAY_SAMPLE = 96, VARIES = UINT8_MAX };

typedef struct family {
    uint64_t key;
    const uint8_t *first;
    uint32_t length, count;
    uint32_t next_row; /* while the items are sorted */
    uint16_t kind, counters;
} family;

struct column_encoder {
    compressor *tool;
    columns_style style;
    decoder measurer;
    uint8_t field_sizes[DECODER_CLASSIC_LABELS]; /* or VARIES */
    time_columns times;
    buffer order, templates, columns;

    size_t item_count, family_count, call_count, counter_count;
    uint16_t slots[1 << SLOT_BITS]; /* 1 plus a family's number */
    family families[LIMIT_FAMILIES];
    uint16_t family_of[LIMIT_ITEMS];
    const uint8_t *items[LIMIT_ITEMS], *calls[LIMIT_ITEMS], *rows[LIMIT_ITEMS];
};

static uint8_t field_size_of(const layout *plan) {
    for (unsigned i = 0; plan && i < plan->field_count; i++) {
        const field *item = &plan->fields[i];
        if (item->shape != DUMPI_SHAPE_SCALAR || item->root_only || item->changed_in)
            return VARIES;
    }
    return plan ? (uint8_t)classic_fixed_size(plan, 0) : VARIES;
}

column_encoder *column_encoder_new(compressor *tool, columns_style style) {
    column_encoder *coder = malloc(sizeof *coder);
    if (!coder)
        return NULL;
    /* A short trace touches little of the arrays, and clearing them would take longer than packing it. */
    memset(coder, 0, offsetof(column_encoder, slots));
    coder->tool = tool;
    coder->style = style;
    decoder_init(&coder->measurer, style.version, ANY_COUNTER_COUNT, true);
    for (unsigned label = 0; label < DECODER_CLASSIC_LABELS; label++)
        coder->field_sizes[label] = field_size_of(layout_of(label));
    return coder;
}

void column_encoder_free(column_encoder *coder) {
    if (!coder)
        return;
    decoder_free(&coder->measurer);
    times_free(&coder->times);
    buffer_free(&coder->order);
    buffer_free(&coder->templates);
    buffer_free(&coder->columns);
    free(coder);
}

/* ---- Finding the items ---- */

/* 0 if no whole record starts here. */
SPECIALIZED size_t record_length(column_encoder *coder, const uint8_t *start, size_t left) {
    size_t prefix = columns_prefix_size(start, left);
    if (UNLIKELY(!prefix || load_u16(start) >= DECODER_CLASSIC_LABELS))
        return 0;
    size_t fields = coder->field_sizes[load_u16(start)];
    if (fields != VARIES)
        return prefix + fields <= left ? prefix + fields : 0;
    const uint8_t *at = start;
    classic_decode(&coder->measurer, &at, start + left);
    return (size_t)(at - start);
}

SPECIALIZED bool is_call(unsigned kind) {
    return kind == KIND_RECORD || kind == 1 + ENTRY_CALL;
}

/* False if the packet is full. A call's prefix is whole. */
SPECIALIZED bool add_item(column_encoder *coder, unsigned kind, const uint8_t *start, size_t length) {
    /* Definitions and amendments start with their kind and their flags. */
    uint64_t prefix = length ? *start : 0, counters = 0;
    if (is_call(kind)) {
        unsigned mask = start[PREFIX_MASK_AT];
        counters = UNLIKELY(mask & DUMPI_HAS_COUNTERS) ? start[prefix_size(mask)] : 0;
        prefix = counters << 24 | mask << 16 | load_u16(start);
    }
    /* The paths of many calls repeat along the entry, and not from one entry to the next. */
    if (kind == 1 + ENTRY_PATHS && length > sizeof(uint16_t))
        prefix = coder->item_count + UINT8_MAX + 1;
    uint64_t key = prefix << 32 | (uint64_t)kind << 23 | length;
    size_t slot = (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
    while (coder->slots[slot] && UNLIKELY(coder->families[coder->slots[slot] - 1].key != key))
        slot = (slot + 1) % COUNT_OF(coder->slots);
    if (UNLIKELY(coder->item_count == LIMIT_ITEMS))
        return false;
    if (UNLIKELY(!coder->slots[slot])) {
        if (coder->family_count == LIMIT_FAMILIES)
            return false;
        coder->families[coder->family_count++] =
            (family){key, start, (uint32_t)length, 0, 0, (uint16_t)kind, (uint16_t)counters};
        coder->slots[slot] = (uint16_t)coder->family_count;
    }
    uint16_t number = (uint16_t)(coder->slots[slot] - 1);
    coder->families[number].count++;
    coder->family_of[coder->item_count] = number;
    coder->items[coder->item_count++] = start;
    if (is_call(kind))
        coder->calls[coder->call_count++] = start;
    return true;
}

/* Takes the records up to `stop`, and says whether that was reached. */
static bool add_records(column_encoder *coder, const stretch *in, size_t stop, columns_summary *taken) {
    size_t at = taken->body_length, room = LIMIT_PACKET - taken->entries_length;
    const size_t end = stop < room ? stop : room;
    while (at < end) {
        size_t length = record_length(coder, in->body + at, end - at);
        if (UNLIKELY(!length || !add_item(coder, KIND_RECORD, in->body + at, length)))
            break;
        at += length;
    }
    taken->body_length = at;
    return at == stop;
}

static bool add_entry(column_encoder *coder, const entry *found, columns_summary *taken) {
    const uint8_t *start = found->payload.at;
    size_t length = cursor_left(&found->payload);
    size_t details = found->type == ENTRY_CALL ? columns_prefix_size(start, length) : 0;
    if (taken->body_length + taken->entries_length + ENTRY_HEAD_SIZE + length > LIMIT_PACKET ||
        (found->type == ENTRY_CALL && !details) || !add_item(coder, 1U + found->type, start, length))
        return false;
    taken->entries_length += ENTRY_HEAD_SIZE + length;
    if (found->type == ENTRY_DEFINITION)
        taken->defines |= !length || *start != DUMPI_KIND_DATATYPE;
    else if (found->type != ENTRY_PATHS && details < length)
        taken->starts_earlier |= start[details] & DETAIL_ERAS;
    return true;
}

static void find_items(column_encoder *coder, const stretch *in, columns_summary *taken) {
    coder->item_count = coder->family_count = coder->call_count = coder->counter_count = 0;
    memset(coder->slots, 0, sizeof coder->slots);
    cursor entries = cursor_over(in->entries, in->entries_length);
    for (entry found; entry_next(&entries, &found);) {
        uint64_t anchor = found.anchor - in->anchor_base;
        if (anchor > in->body_length || !add_records(coder, in, (size_t)anchor, taken) ||
            !add_entry(coder, &found, taken))
            return;
    }
    add_records(coder, in, in->body_length, taken);
}

/* ---- Turning them into columns ---- */

static void sort_items(column_encoder *coder) {
    uint32_t row = 0;
    for (family *kin = coder->families; kin < coder->families + coder->family_count; kin++) {
        kin->next_row = row;
        row += kin->count;
        coder->counter_count += (size_t)kin->count * kin->counters;
    }
    uint8_t *at = buffer_reserve(&coder->order, 2 * coder->item_count);
    if (!at)
        return;
    for (size_t i = 0; i < coder->item_count; i++) {
        at = put_varint(at, coder->family_of[i]);
        coder->rows[coder->families[coder->family_of[i]].next_row++] = coder->items[i];
    }
    coder->order.length = (size_t)(at - coder->order.bytes);
}

/* Sets those of `ways` from `start` to `end` to non-zero where the rows differ. It goes by words that end
 * where the range does, so it may also set some before the range. */
static void find_differences(const uint8_t *const *rows, size_t count, size_t start, size_t end,
                             uint8_t *ways) {
    for (; end > start && end >= sizeof(uint64_t); end -= sizeof(uint64_t)) {
        size_t at = end - sizeof(uint64_t);
        uint64_t first, word, differs = 0;
        memcpy(&first, rows[0] + at, sizeof first);
        for (size_t row = 1; row < count; row++) {
            memcpy(&word, rows[row] + at, sizeof word);
            differs |= word ^ first;
        }
        memcpy(ways + at, &differs, sizeof differs);
    }
    for (size_t at = start; at < end; at++) {
        uint8_t differs = 0;
        for (size_t row = 1; row < count; row++)
            differs |= rows[row][at] ^ rows[0][at];
        ways[at] = differs;
    }
}

/* Differences suit a number that counts up. Elsewhere they only make more kinds of byte. */
static uint8_t choose_way(const uint8_t *column, size_t count) {
    uint8_t values[SYMBOLS] = {0}, differences[SYMBOLS] = {0};
    size_t same_values = 0, same_differences = 0;
    for (size_t row = 1; row < count && row < WAY_SAMPLE; row++) {
        same_values += values[column[row]]++;
        same_differences += differences[(uint8_t)(column[row] - column[row - 1])]++;
    }
    return same_differences > same_values ? WAY_DIFFERENCES : WAY_VALUES;
}

static uint8_t put_column(const uint8_t *const *rows, size_t count, size_t at, uint8_t *column) {
    size_t sampled = count < WAY_SAMPLE ? count : WAY_SAMPLE;
    for (size_t row = 0; row < sampled; row++)
        column[row] = rows[row][at];
    uint8_t way = choose_way(column, sampled), before = rows[0][at];
    uint8_t kept = way == WAY_DIFFERENCES ? UINT8_MAX : 0;
    for (size_t row = 1; row < count; row++) {
        uint8_t value = rows[row][at];
        column[row - 1] = (uint8_t)(value - (before & kept));
        before = value;
    }
    return way;
}

/* Zeroes the times and counters, which have their own columns. */
static void blank_times(uint8_t *bytes, const family *kin) {
    unsigned mask = kin->first[PREFIX_MASK_AT];
    memset(bytes + times_cpu_at(mask), 0, prefix_size(mask) - times_cpu_at(mask));
    if (kin->counters)
        memset(bytes + prefix_size(mask) + 1, 0, (size_t)COUNTER_PAIR_SIZE * kin->counters);
}

static void put_family(column_encoder *coder, const family *kin) {
    buffer_varint(&coder->templates, kin->kind);
    buffer_varint(&coder->templates, kin->length);
    uint8_t *template = buffer_extend(&coder->templates, (size_t)kin->length * 2), *ways;
    if (!template || !kin->length)
        return;
    ways = put_bytes(template, kin->first, kin->length);
    memset(ways, WAY_CONSTANT, kin->length);
    const uint8_t *const *rows = coder->rows + kin->next_row - kin->count;
    size_t prefix = is_call(kin->kind) ? columns_prefix_size(kin->first, kin->length) : 0;
    find_differences(rows, kin->count, prefix, kin->length, ways);
    if (prefix) {
        find_differences(rows, kin->count, PREFIX_LEAST, times_cpu_at(kin->first[PREFIX_MASK_AT]), ways);
        blank_times(template, kin);
        blank_times(ways, kin);
    }
    for (size_t at = 0; at < kin->length; at++) {
        uint8_t *column = ways[at] ? buffer_reserve(&coder->columns, kin->count) : NULL;
        if (column) {
            ways[at] = put_column(rows, kin->count, at, column);
            coder->columns.length += kin->count - 1;
        }
    }
}

columns_summary columns_encode(column_encoder *coder, const stretch *in, buffer *out) {
    columns_summary taken = {.first_start = INT64_MAX};
    find_items(coder, in, &taken);
    if (!coder->item_count)
        return taken;
    taken.calls = coder->call_count;
    buffer *const runs[] = {&coder->templates, &coder->order, &coder->columns};
    for (size_t i = 0; i < COUNT_OF(runs); i++)
        buffer_clear(runs[i]);
    sort_items(coder);
    for (size_t i = 0; i < coder->family_count && !coder->order.failed; i++)
        put_family(coder, &coder->families[i]);
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        out->failed |= runs[i]->failed;
        compressor_put(coder->tool, runs[i]->bytes, runs[i]->length,
                       coder->style.is_hurried ? COMPRESS_FAST : COMPRESS_WELL, out);
    }
    times_encode(&coder->times, coder->tool, coder->calls, coder->call_count, coder->counter_count,
                 coder->style.resolution_ns, &taken, out);
    return taken;
}
