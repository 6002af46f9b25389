#include "classic/arguments.h"

static void *allocate(arena *pool, size_t size) {
    return pool ? arena_take(pool, size) : malloc(size);
}

static bool copy_array(arena *pool, const field *item, const dumpi_value *value, void **out) {
    size_t count = (size_t)value->number, size = member_size(item->wire);
    if (item->shape == DUMPI_SHAPE_VECTOR) {
        uint8_t *elements = *out = allocate(pool, count * size);
        for (size_t i = 0; elements && i < count; i++)
            member_store(elements + i * size, size, value->numbers[i]);
        return elements;
    }
    dumpi_status *statuses = *out = allocate(pool, count * sizeof *statuses);
    for (size_t i = 0; statuses && i < count; i++)
        statuses[i] = arguments_status(&value->statuses[i]);
    return statuses;
}

/* A list of pointers, with a NULL after them. */
static void **take_list(arena *pool, size_t count) {
    void **list = allocate(pool, (count + 1) * sizeof *list);
    return list ? memset((void *)list, 0, (count + 1) * sizeof *list) : NULL;
}

/* Triples and texts. */
// NOLINTNEXTLINE(misc-no-recursion)
static bool copy_nested(arena *pool, const dumpi_value *value, dumpi_shape shape, void **out) {
    static const field row = {.wire = WIRE_I32, .shape = DUMPI_SHAPE_VECTOR};
    size_t count = (size_t)value->number / (shape == DUMPI_SHAPE_TRIPLES ? 3 : 1);
    if (shape == DUMPI_SHAPE_TEXT) {
        *out = allocate(pool, count + 1);
        return *out && memcpy(*out, value->text, count + 1);
    }
    void **list = take_list(pool, count);
    *out = (void *)list;
    bool whole = list;
    for (size_t i = 0; whole && i < count; i++) {
        if (shape == DUMPI_SHAPE_TRIPLES)
            whole = copy_array(pool, &row, &(dumpi_value){3, {value->numbers + 3 * i}}, &list[i]);
        else
            whole = copy_nested(pool, &value->items[i],
                                shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS, &list[i]);
    }
    return whole;
}

bool arguments_fill(binding plan, const dumpi_call *call, arena *pool, void *out) {
    bool whole = true;
    for (unsigned i = 0; i < plan.fields->field_count; i++) {
        const field *item = &plan.fields->fields[i];
        const dumpi_value *value = &call->args[item->param];
        uint8_t *member = (uint8_t *)out + plan.offsets[item->param];
        if (item->shape == DUMPI_SHAPE_SCALAR) {
            member_store(member, member_size(item->wire), value->number);
            continue;
        }
        void *array = NULL;
        if (item->shape != DUMPI_SHAPE_VECTOR && item->kind != DUMPI_KIND_STATUS) {
            /* A list that ends in NULL is there even when it is empty. */
            bool counted = item->length_param >= 0;
            if (call->present >> item->param & 1 && (value->number || !counted))
                whole &= copy_nested(pool, value, item->shape, &array);
        } else if (value->number) {
            whole &= copy_array(pool, item, value, &array);
        }
        memcpy(member, &array, sizeof array);
    }
    return whole;
}

/* Sets `failed` without memory. */
typedef struct gathering {
    arena *pool;
    bool failed;
} gathering;

static void *take(gathering *job, int64_t count, size_t size) {
    void *room = arena_take(job->pool, (size_t)count * size);
    job->failed |= !room;
    return room;
}

static int64_t member_load(const void *member, wire kind) {
    switch (member_size(kind)) {
    case 1:
        return *(const int8_t *)member;
    case 2: /* DUMPI_MODE_ERROR is -1, and stored as 255 */
        return wire_size(kind) == 1 ? (uint8_t) * (const int16_t *)member : *(const int16_t *)member;
    case 4:
        return *(const int32_t *)member;
    default:
        return *(const int64_t *)member;
    }
}

static dumpi_value gather_numbers(gathering *job, const field *item, const void *array, int64_t count) {
    bool triples = item->shape == DUMPI_SHAPE_TRIPLES;
    count *= triples ? 3 : 1;
    int64_t *numbers = take(job, count, sizeof *numbers);
    for (int64_t i = 0; numbers && i < count; i++)
        numbers[i] = triples
                         ? ((int *const *)array)[i / 3][i % 3]
                         : member_load((const char *)array + (size_t)i * member_size(item->wire), item->wire);
    return (dumpi_value){.number = count, .numbers = numbers};
}

static dumpi_value gather_statuses(gathering *job, const dumpi_status *from, int64_t count) {
    dumpi_call_status *statuses = take(job, count, sizeof *statuses);
    for (int64_t i = 0; statuses && i < count; i++)
        statuses[i] =
            (dumpi_call_status){from[i].bytes, from[i].source, from[i].tag, from[i].error, from[i].cancelled};
    return (dumpi_value){.number = count, .statuses = statuses};
}

/* A negative `count` is that of a list that ends in NULL. NULL stands for an empty text or list. */
// NOLINTNEXTLINE(misc-no-recursion)
static dumpi_value gather_texts(gathering *job, dumpi_shape shape, const void *array, int64_t count) {
    if (shape == DUMPI_SHAPE_TEXT)
        return (dumpi_value){.number = array ? (int64_t)strlen(array) : 0, .text = array};
    const void *const *list = array;
    if (count < 0)
        for (count = 0; list && list[count];)
            count++;
    dumpi_value *items = take(job, count, sizeof *items);
    for (int64_t i = 0; items && i < count; i++)
        items[i] =
            gather_texts(job, shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS, list[i], -1);
    return (dumpi_value){.number = count, .items = items};
}

static dumpi_value gather_array(gathering *job, const field *item, const void *array, const record *call) {
    int64_t count = item->length_param < 0 ? -1 : call->args[item->length_param].number;
    if (item->length_param >= 0 && count < 0)
        count = 0;
    if (item->kind == DUMPI_KIND_STATUS)
        return gather_statuses(job, array, item->shape == DUMPI_SHAPE_STATUS ? 1 : count);
    if (item->kind == DUMPI_KIND_STRING)
        return gather_texts(job, item->shape, array, count);
    return gather_numbers(job, item, array, count);
}

bool arguments_gather(binding plan, const void *members, arena *pool, record *out) {
    const layout *fields = plan.fields;
    const field *first = fields->fields;
    out->present = 0;
    for (unsigned i = 0; i < fields->field_count; i++) {
        if (first[i].shape == DUMPI_SHAPE_SCALAR) {
            out->args[first[i].param].number =
                member_load((const char *)members + plan.offsets[first[i].param], first[i].wire);
            out->present |= 1U << first[i].param;
        }
    }
    bool root = fields->rank_param >= 0 &&
                out->args[fields->rank_param].number == out->args[fields->root_param].number;
    gathering job = {pool, false};
    for (unsigned i = 0; i < fields->field_count; i++) {
        const field *item = &first[i];
        /* Pointers to what is not stored may be anything. */
        if (item->shape == DUMPI_SHAPE_SCALAR || (item->root_only && !root) ||
            (item->kind == DUMPI_KIND_STATUS && !(out->mask & DUMPI_HAS_STATUSES)))
            continue;
        const void *array;
        memcpy((void *)&array, (const char *)members + plan.offsets[item->param], sizeof array);
        if (array) {
            out->args[item->param] = gather_array(&job, item, array, out);
            out->present |= 1U << item->param;
        }
    }
    return !job.failed;
}
