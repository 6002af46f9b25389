/* One loop over a layout decodes every record. For records of numbers the compiler unrolls it over a
 * constant layout, which leaves straight-line code. */
#include "codec/classic_decode.h"

#include "container/format.h"
#include "layouts.h"

enum { COUNT_SIZE = 4, UNTAGGED_STATUS_SIZE = 10, TRIPLE_SIZE = 16 };

/* The place in one record. */
typedef struct reading {
    decoder *dec;
    const uint8_t *at, *end;
    bool quick;  /* it may fail for any reason, and need not say why */
    size_t sure; /* bytes that are known to be there; a constant in straight-line code */
    uint32_t present;
    uint32_t implied_count; /* of a field that has none of its own: argc, or that of the last vector */
} reading;

SPECIALIZED int64_t load_number(const uint8_t *at, wire kind, bool stored) {
    int64_t number = classic_load_number(at, kind);
    return stored ? number : wire_widen(kind, number);
}

SPECIALIZED bool lacks(reading *in, uint64_t size) {
    if (__builtin_constant_p(size) && size <= in->sure) {
        in->sure -= size;
        return false;
    }
    in->sure = 0;
    return in->quick ? UNLIKELY(size > (size_t)(in->end - in->at))
                     : decode_lacks(in->dec, in->at, in->end, size);
}

/* A quick reading never allocates, so a vector beyond the limit goes the long way. */
SPECIALIZED bool take_room(reading *in, size_t size, void **room) {
    arena *pool = &in->dec->scratch;
    if (in->quick && UNLIKELY(!arena_is_ready(pool, size)))
        return false;
    *room = in->quick ? arena_take_ready(pool, size) : arena_take(pool, size);
    return in->quick || *room;
}

/* Checks a count against the limit and, with `least` bytes an element, against the input. */
SPECIALIZED decode_result check_count(reading *in, uint32_t count, size_t least) {
    if (!in->quick && count > LIMIT_VECTOR)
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
    void *room;
    if (!take_room(in, count * sizeof(int64_t), &room))
        return DECODE_NO_MEMORY;
    int64_t *numbers = room;
    bool stored = in->dec->stored;
    for (size_t i = 0; i < count; i++)
        numbers[i] = load_number(in->at + i * wire_size(kind), kind, stored);
    in->at += count * wire_size(kind);
    *out = (dumpi_value){.number = count, .numbers = numbers};
    in->implied_count = count;
    return DECODE_OK;
}

SPECIALIZED decode_result take_statuses(reading *in, bool tagged, bool single, dumpi_value *out) {
    size_t size = tagged ? CLASSIC_STATUS_SIZE : UNTAGGED_STATUS_SIZE;
    uint32_t count = 0;
    if (LIKELY(in->dec->call.mask & DUMPI_HAS_STATUSES)) {
        decode_result result = take_count(in, size, &count);
        if (UNLIKELY(result))
            return result;
    }
    out->number = single && count ? 1 : count;
    if (!count)
        return DECODE_OK;
    void *room;
    if (!take_room(in, (single ? 1 : count) * sizeof(dumpi_call_status), &room))
        return DECODE_NO_MEMORY;
    dumpi_call_status *statuses = room;
    for (uint32_t i = 0; i < (single ? 1 : count); i++)
        statuses[i] = classic_load_status(in->at + i * size, tagged);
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
        if (item->length_param >= 0)
            dec->args[item->length_param].number =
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

static decode_result take_any_fields(decoder *dec, const layout *plan, const uint8_t **at,
                                     const uint8_t *end) {
    reading in = {.dec = dec, .at = *at, .end = end};
    decode_result result = DECODE_OK;
    for (unsigned i = 0; i < plan->field_count && !result; i++)
        result = take_listed_field(&in, plan, &plan->fields[i], false);
    dec->call.present = in.present;
    *at = in.at;
    return result;
}

SPECIALIZED const uint8_t *take_known_fields(decoder *dec, const layout *plan, const uint8_t *at,
                                             const uint8_t *end) {
    reading in = {.dec = dec, .at = at, .end = end, .quick = true, .sure = classic_fixed_size(plan)};
    if (UNLIKELY((size_t)(end - at) < in.sure))
        return NULL;
    UNROLLED
    for (unsigned i = 0; i < plan->field_count; i++)
        if (UNLIKELY(take_listed_field(&in, plan, &plan->fields[i], true)))
            return NULL;
    dec->call.present = in.present;
    return in.at;
}

#define DEFINE_TAKER(name)                                                                                   \
    static const uint8_t *take_##name(decoder *dec, const uint8_t *at, const uint8_t *end) {                 \
        return take_known_fields(dec, &layout_##name, at, end);                                              \
    }
#define SKIP(name)
RECORD_CALLS(DEFINE_TAKER, SKIP)

#define LIST_TAKER(name) [DUMPI_CALL_##name] = take_##name,
const fields_taker fields_takers[DECODER_CLASSIC_LABELS] = {RECORD_CALLS(LIST_TAKER, SKIP)};

static known_second second_at(const uint8_t *time, int64_t base_ns) {
    return (known_second){base_ns + load_u16(time) * NS_PER_SECOND, classic_raw_second(time)};
}

static void note_seconds(decoder *dec, const uint8_t *start) {
    dec->cpu_second.stored = NO_SECOND;
    if ((start[PREFIX_MASK_AT] & PREFIX_USUAL_MASK) != PREFIX_USUAL_MASK)
        return;
    dec->cpu_second = second_at(start + PREFIX_USUAL_CPU_AT + PREFIX_TIME_SIZE, dec->classic_base.cpu_ns);
    dec->wall_second = second_at(start + PREFIX_USUAL_WALL_AT + PREFIX_TIME_SIZE, dec->classic_base.wall_ns);
}

decode_result classic_decode_as(decoder *dec, unsigned label, const uint8_t **at, const uint8_t *end) {
    const layout *plan = layout_of(label);
    if (!plan)
        return decode_unknown(dec, label);
    const uint8_t *next = *at;
    decode_result result = prefix_decode(dec, &next, end, dec->classic_base);
    if (result)
        return result;
    dec->call.signature = signature_table[label];
    note_seconds(dec, *at);
    bool current = dec->usual_mask == PREFIX_USUAL_MASK;
    const uint8_t *after = current && fields_takers[label] ? fields_takers[label](dec, next, end) : NULL;
    if (!after)
        result = take_any_fields(dec, plan, &next, end);
    if (!result)
        *at = after ? after : next;
    return result;
}

decode_result classic_decode(decoder *dec, const uint8_t **at, const uint8_t *end) {
    return decode_lacks(dec, *at, end, 2) ? DECODE_SHORT : classic_decode_as(dec, load_u16(*at), at, end);
}
