/* Any classic record, with a reason for each failure. */
#include "codec/classic_fields.h"
#include "codec/tables.h"
#include "layouts.h"

enum { TRIPLE_SIZE = 16 };

static decode_result take_triples(reading *in, dumpi_value *out) {
    uint32_t rows;
    decode_result result = take_count(in, TRIPLE_SIZE, &rows);
    if (result)
        return result;
    int64_t *numbers = arena_take(in->pool, 3 * sizeof *numbers * rows);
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
    *out = (dumpi_value){.number = length, .text = arena_text(in->pool, in->at, length)};
    in->at += length;
    return out->text ? DECODE_OK : DECODE_NO_MEMORY;
}

typedef decode_result (*item_taker)(reading *in, dumpi_value *out);

static decode_result take_items(reading *in, bool counted, item_taker take, dumpi_value *out) {
    uint32_t count = in->implied_count;
    decode_result result = counted ? take_count(in, COUNT_SIZE, &count) : check_count(in, count, COUNT_SIZE);
    if (result)
        return result;
    dumpi_value *items = arena_take(in->pool, count * sizeof *items);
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
    int64_t *numbers = arena_take(in->pool, size);
    if (!numbers)
        return DECODE_NO_MEMORY;
    memset(numbers, 0, size);
    numbers[0] = first.number;
    *out = (dumpi_value){.number = in->implied_count, .numbers = numbers};
    if (!in->dec->stored && in->implied_count > 1)
        in->present &= ~(1U << item->param);
    return DECODE_OK;
}

decode_result classic_take_rare_field(reading *in, const field *item, dumpi_value *out) {
    if (in->dec->version < item->changed_in)
        return take_old_field(in, item, out);
    switch (item->shape) {
    case DUMPI_SHAPE_TRIPLES:
        return take_triples(in, out);
    case DUMPI_SHAPE_TEXT:
        return take_text(in, out);
    case DUMPI_SHAPE_TEXTS:
        return take_items(in, item->wire != WIRE_ARGV, take_text, out);
    default:
        return take_items(in, true, take_texts, out);
    }
}

static decode_result take_any_fields(decoder *dec, const layout *plan, const uint8_t **at,
                                     const uint8_t *end) {
    reading in = {.dec = dec, .pool = &dec->scratch, .at = *at, .end = end};
    decode_result result = DECODE_OK;
    for (unsigned i = 0; i < plan->field_count && !result; i++)
        result = take_listed_field(&in, plan, &plan->fields[i]);
    dec->call.present = in.present;
    *at = in.at;
    return result;
}

#define DEFINE_TAKER(name)                                                                                   \
    static const uint8_t *take_##name(decoder *dec, const uint8_t *at, const uint8_t *end) {                 \
        return classic_take_known_fields(dec, &dec->scratch, &layout_##name, at, end);                       \
    }
NUMERIC_RECORDS(DEFINE_TAKER)

typedef const uint8_t *(*fields_taker)(decoder *dec, const uint8_t *at, const uint8_t *end);
#define LIST_TAKER(name) [DUMPI_CALL_##name] = take_##name,
static const fields_taker takers[DECODER_CLASSIC_LABELS] = {NUMERIC_RECORDS(LIST_TAKER)};

decode_result classic_decode_as(decoder *dec, unsigned label, const uint8_t **at, const uint8_t *end) {
    const layout *plan = label < DECODER_CLASSIC_LABELS ? layout_table[label] : NULL;
    if (!plan)
        return decode_unknown(dec, label);
    const uint8_t *next = *at;
    decode_result result = prefix_decode(dec, &next, end, dec->classic_base);
    if (result)
        return result;
    dec->call.signature = signature_table[label];
    const uint8_t *after =
        dec->version >= LAST_CHANGED_VERSION && takers[label] ? takers[label](dec, next, end) : NULL;
    if (!after)
        result = take_any_fields(dec, plan, &next, end);
    if (!result)
        *at = after ? after : next;
    return result;
}

decode_result classic_decode(decoder *dec, const uint8_t **at, const uint8_t *end) {
    return decode_lacks(dec, *at, end, 2) ? DECODE_SHORT : classic_decode_as(dec, load_u16(*at), at, end);
}
