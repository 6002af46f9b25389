/* One loop over a layout decodes every record. For the hot calls the compiler unrolls it over a constant
 * layout, which leaves straight-line code. */
#include "codec/prefix_decode.h"
#include "codec/tables.h"
#include "container/format.h"
#include "layouts.h"

enum { COUNT_SIZE = 4, STATUS_SIZE = 14, UNTAGGED_STATUS_SIZE = 10, TRIPLE_SIZE = 16 };
enum { PLAIN_REACH = PREFIX_USUAL_SIZE + DUMPI_MAX_ARGS * sizeof(int64_t) };

/* The place in one record. */
typedef struct reading {
    decoder *dec;
    const uint8_t *at, *end;
    uint32_t present;
    uint32_t implied_count; /* of a field that has none of its own: argc, or that of the last vector */
} reading;

SPECIALIZED int64_t load_number(const uint8_t *at, wire kind, bool stored) {
    int64_t number;
    if (wire_size(kind) == 1)
        number = kind == WIRE_I8 && *at > INT8_MAX ? *at - 256 : *at;
    else if (wire_size(kind) == 2)
        number = (int16_t)load_u16(at);
    else if (wire_size(kind) == 4)
        number = (int32_t)load_u32(at);
    else
        number = (int64_t)load_u64(at);
    return stored ? number : wire_widen(kind, number);
}

SPECIALIZED bool lacks(reading *in, uint64_t size) {
    return decode_lacks(in->dec, in->at, in->end, size);
}

/* Checks a count against the limit and, with `least` bytes an element, against the input. */
SPECIALIZED decode_result check_count(reading *in, uint32_t count, size_t least) {
    if (UNLIKELY(count > LIMIT_VECTOR))
        return decode_invalid(in->dec, "a vector claims more than 67,108,864 elements");
    return lacks(in, (uint64_t)count * least) ? DECODE_SHORT : DECODE_OK;
}

SPECIALIZED decode_result take_count(reading *in, size_t least, uint32_t *count) {
    if (lacks(in, COUNT_SIZE))
        return DECODE_SHORT;
    *count = load_u32(in->at);
    in->at += COUNT_SIZE;
    return check_count(in, *count, least);
}

SPECIALIZED decode_result take_scalar(reading *in, wire kind, dumpi_value *out) {
    if (lacks(in, wire_size(kind)))
        return DECODE_SHORT;
    out->number = load_number(in->at, kind, in->dec->stored);
    in->at += wire_size(kind);
    if (kind == WIRE_ARGC)
        in->implied_count = out->number > 0 ? (uint32_t)out->number : 0;
    return DECODE_OK;
}

SPECIALIZED decode_result take_vector(reading *in, wire kind, dumpi_value *out) {
    uint32_t count;
    decode_result result = take_count(in, wire_size(kind), &count);
    if (UNLIKELY(result))
        return result;
    int64_t *numbers = arena_take(&in->dec->scratch, count * sizeof *numbers);
    if (UNLIKELY(!numbers))
        return DECODE_NO_MEMORY;
    bool stored = in->dec->stored;
    for (uint32_t i = 0; i < count; i++, in->at += wire_size(kind))
        numbers[i] = load_number(in->at, kind, stored);
    *out = (dumpi_value){.number = count, .numbers = numbers};
    in->implied_count = count;
    return DECODE_OK;
}

SPECIALIZED decode_result take_statuses(reading *in, bool tagged, bool single, dumpi_value *out) {
    size_t size = tagged ? STATUS_SIZE : UNTAGGED_STATUS_SIZE;
    uint32_t count = 0;
    if (LIKELY(in->dec->call.mask & DUMPI_HAS_STATUSES)) {
        decode_result result = take_count(in, size, &count);
        if (UNLIKELY(result))
            return result;
    }
    out->number = single && count ? 1 : count;
    if (!count)
        return DECODE_OK;
    dumpi_call_status *statuses = arena_take(&in->dec->scratch, (size_t)out->number * sizeof *statuses);
    if (UNLIKELY(!statuses))
        return DECODE_NO_MEMORY;
    for (uint32_t i = 0; i < (single ? 1 : count); i++) {
        const uint8_t *at = in->at + i * size;
        statuses[i] = (dumpi_call_status){.bytes = (int32_t)load_u32(at),
                                          .source = (int32_t)load_u32(at + 4),
                                          .cancelled = (int32_t)load_number(at + 8, WIRE_I8, true),
                                          .error = (int32_t)load_number(at + 9, WIRE_I8, true),
                                          .tag = tagged ? (int32_t)load_u32(at + 10) : DUMPI_TAG_ANY};
    }
    in->at += count * size;
    out->statuses = statuses;
    return DECODE_OK;
}

static decode_result take_triples(reading *in, dumpi_value *out) {
    uint32_t rows;
    decode_result result = take_count(in, TRIPLE_SIZE, &rows);
    if (result)
        return result;
    int64_t *numbers = arena_take(&in->dec->scratch, 3 * sizeof *numbers * rows);
    if (!numbers)
        return DECODE_NO_MEMORY;
    *out = (dumpi_value){.number = 3 * (int64_t)rows, .numbers = numbers};
    for (uint32_t row = 0; row < rows; row++, in->at += TRIPLE_SIZE) {
        if (load_u32(in->at) != 3)
            return decode_invalid(in->dec, "a range has not three numbers");
        for (size_t column = 1; column <= 3; column++)
            *numbers++ = (int32_t)load_u32(in->at + 4 * column);
    }
    return DECODE_OK;
}

static decode_result take_text(reading *in, dumpi_value *out) {
    if (!lacks(in, COUNT_SIZE) && load_u32(in->at) > LIMIT_TEXT)
        return decode_invalid(in->dec, "a text claims more than 16,777,216 bytes");
    uint32_t length;
    decode_result result = take_count(in, 1, &length);
    if (result)
        return result;
    *out = (dumpi_value){.number = length, .text = arena_text(&in->dec->scratch, in->at, length)};
    in->at += length;
    return out->text ? DECODE_OK : DECODE_NO_MEMORY;
}

typedef decode_result (*item_taker)(reading *in, dumpi_value *out);

static decode_result take_items(reading *in, bool counted, item_taker take, dumpi_value *out) {
    uint32_t count = in->implied_count;
    decode_result result = counted ? take_count(in, COUNT_SIZE, &count) : check_count(in, count, COUNT_SIZE);
    if (result)
        return result;
    dumpi_value *items = arena_take(&in->dec->scratch, count * sizeof *items);
    if (!items)
        return DECODE_NO_MEMORY;
    *out = (dumpi_value){.number = count, .items = items};
    for (uint32_t i = 0; i < count && !result; i++)
        result = take(in, &items[i]);
    return result;
}

static decode_result take_texts(reading *in, dumpi_value *out) {
    return take_items(in, true, take_text, out);
}

/* Old files hold argc twice, or only the first element of a vector. */
static decode_result take_old_field(reading *in, const field *item, dumpi_value *out) {
    dumpi_value first;
    decode_result result = take_scalar(in, item->shape == DUMPI_SHAPE_SCALAR ? item->wire : WIRE_I32, &first);
    if (result)
        return result;
    if (item->shape == DUMPI_SHAPE_SCALAR) {
        *out = first;
        return take_scalar(in, WIRE_I32, &first);
    }
    size_t size = (in->implied_count + (size_t)1) * sizeof(int64_t);
    int64_t *numbers = arena_take(&in->dec->scratch, size);
    if (!numbers)
        return DECODE_NO_MEMORY;
    memset(numbers, 0, size);
    numbers[0] = first.number;
    *out = (dumpi_value){.number = in->implied_count, .numbers = numbers};
    if (!in->dec->stored && in->implied_count > 1)
        in->present &= ~(1U << item->param);
    return DECODE_OK;
}

SPECIALIZED decode_result take_field(reading *in, const field *item, bool current, dumpi_value *out) {
    if (!current && in->dec->version < item->changed_in)
        return take_old_field(in, item, out);
    switch (item->shape) {
    case DUMPI_SHAPE_SCALAR:
        return take_scalar(in, item->wire, out);
    case DUMPI_SHAPE_VECTOR:
        return take_vector(in, item->wire, out);
    case DUMPI_SHAPE_TRIPLES:
        return take_triples(in, out);
    case DUMPI_SHAPE_TEXT:
        return take_text(in, out);
    case DUMPI_SHAPE_TEXTS:
        return take_items(in, item->wire != WIRE_ARGV, take_text, out);
    case DUMPI_SHAPE_TEXT_LISTS:
        return take_items(in, true, take_texts, out);
    default:
        return take_statuses(in, current || in->dec->version >= FIRST_TAGGED_VERSION,
                             item->shape == DUMPI_SHAPE_STATUS, out);
    }
}

/* Applies the rules by which a field that is on disk reads as absent, or sets another parameter. */
SPECIALIZED void interpret_field(reading *in, const field *item, const dumpi_value *value) {
    decoder *dec = in->dec;
    if (item->shape == DUMPI_SHAPE_STATUS || item->shape == DUMPI_SHAPE_STATUSES) {
        if (!value->number)
            in->present &= ~(1U << item->param);
    } else if (item->shape == DUMPI_SHAPE_SCALAR) {
        if (item->wire == WIRE_DATATYPE && UNLIKELY(!value->number) && !dec->stored)
            in->present &= ~(1U << item->param);
    } else if (item->shape != DUMPI_SHAPE_TEXT && item->wire != WIRE_ARGV && dec->stored) {
        const dumpi_param *params = dec->call.signature->params;
        if (params[item->param].length_param >= 0)
            dec->args[params[item->param].length_param].number =
                item->shape == DUMPI_SHAPE_TRIPLES ? value->number / 3 : value->number;
    }
}

SPECIALIZED decode_result take_listed_field(reading *in, const layout *plan, const field *item,
                                            bool current) {
    dumpi_value *args = in->dec->args;
    if (item->root_only && args[plan->rank_param].number != args[plan->root_param].number) {
        args[item->param] = (dumpi_value){0};
        return DECODE_OK;
    }
    in->present |= 1U << item->param;
    decode_result result = take_field(in, item, current, &args[item->param]);
    if (LIKELY(!result))
        interpret_field(in, item, &args[item->param]);
    return result;
}

decode_result classic_decode_as(decoder *dec, unsigned label, const uint8_t **at, const uint8_t *end) {
    if (label >= DECODER_CLASSIC_LABELS || !dec->signatures[label])
        return decode_unknown(dec, label);
    const layout *plan = layout_of(label);
    reading in = {.dec = dec, .at = *at, .end = end};
    decode_result result = prefix_decode(dec, &in.at, end, dec->classic_base);
    dec->call.signature = dec->signatures[label];
    for (unsigned i = 0; i < plan->field_count && !result; i++)
        result = take_listed_field(&in, plan, &plan->fields[i], false);
    dec->call.present = in.present;
    if (!result)
        *at = in.at;
    return result;
}

/* Decodes a record of the current version that has the usual prefix. */
SPECIALIZED decode_result decode_usual(decoder *dec, unsigned label, const layout *plan, const uint8_t **at,
                                       const uint8_t *end) {
    reading in = {.dec = dec, .at = *at + PREFIX_USUAL_SIZE, .end = end};
    dec->call.signature = dec->signatures[label];
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++) {
        decode_result result = take_listed_field(&in, plan, &plan->fields[i], true);
        if (UNLIKELY(result))
            return result;
    }
    dec->call.present = in.present;
    *at = in.at;
    return DECODE_OK;
}

/* A function each, so that a call with no vector saves no registers. */
#define DEFINE_HOT_DECODER(name)                                                                             \
    __attribute__((noinline)) static decode_result decode_##name(decoder *dec, const uint8_t **at,           \
                                                                 const uint8_t *end) {                       \
        prefix_load(dec, *at, PREFIX_USUAL_MASK, dec->classic_base);                                         \
        return decode_usual(dec, DUMPI_CALL_##name, &layout_##name, at, end);                                \
    }
HOT_CALLS(DEFINE_HOT_DECODER)

bool classic_is_plain(const layout *plan) {
    for (unsigned i = 0; i < plan->field_count; i++) {
        const field *item = &plan->fields[i];
        if (item->shape != DUMPI_SHAPE_SCALAR || item->root_only || item->wire > WIRE_DATATYPE)
            return false;
    }
    return true;
}

/* Most other records are a few plain numbers. Each is cut from a whole word, so that its width costs no
 * branch; the caller has made sure of PLAIN_REACH bytes. */
static decode_result decode_plain(decoder *dec, unsigned label, const uint8_t **at) {
    static const uint8_t widths[] = {
        [WIRE_I8] = 1, [WIRE_U8] = 1, [WIRE_I16] = 2, [WIRE_I32] = 4, [WIRE_I64] = 8, [WIRE_DATATYPE] = 2};
    const layout *plan = layout_table[label];
    const uint8_t *next = *at + PREFIX_USUAL_SIZE;
    prefix_load(dec, *at, PREFIX_USUAL_MASK, dec->classic_base);
    dec->call.signature = dec->signatures[label];
    uint32_t present = 0, untyped = 0;
    for (unsigned i = 0, count = plan->field_count; i < count; i++) {
        const field item = plan->fields[i];
        unsigned width = widths[item.wire];
        int64_t number = (int64_t)load_u64(next) >> (64 - 8 * width);
        dec->args[item.param].number = item.wire == WIRE_U8 ? number & UINT8_MAX : number;
        present |= 1U << item.param;
        if (UNLIKELY(!number & (item.wire == WIRE_DATATYPE)))
            untyped |= 1U << item.param;
        next += width;
    }
    dec->call.present = dec->stored ? present : present & ~untyped;
    *at = next;
    return DECODE_OK;
}

decode_result classic_decode(decoder *dec, const uint8_t **at, const uint8_t *end) {
    const uint8_t *start = *at;
    if (UNLIKELY(end - start < PREFIX_USUAL_SIZE))
        return decode_lacks(dec, start, end, 2) ? DECODE_SHORT
                                                : classic_decode_as(dec, load_u16(start), at, end);
    unsigned label = load_u16(start);
    if (LIKELY((start[PREFIX_MASK_AT] & (PREFIX_USUAL_MASK | DUMPI_HAS_COUNTERS)) == PREFIX_USUAL_MASK &&
               dec->version >= CLASSIC_VERSION(1, 0, 0))) {
        switch (label) {
#define CALL_HOT_DECODER(name)                                                                               \
    case DUMPI_CALL_##name:                                                                                  \
        return decode_##name(dec, at, end);
            HOT_CALLS(CALL_HOT_DECODER)
        default:
            if (label < DECODER_CLASSIC_LABELS && dec->plain[label] && end - start >= PLAIN_REACH)
                return decode_plain(dec, label, at);
        }
    }
    return classic_decode_as(dec, label, at, end);
}
