#include "classic/direct.h"

#include "classic_calls.h"
#include "layouts.h"

/* NULL if the elements are not all there, or the pool would have to grow. */
SPECIALIZED const uint8_t *fill_array(const field *item, const uint8_t *at, const uint8_t *end, size_t count,
                                      arena *pool, void **out) {
    bool statuses = item->kind == DUMPI_KIND_STATUS;
    size_t stored_size = statuses ? CLASSIC_STATUS_SIZE : wire_size(item->wire);
    size_t size = statuses ? sizeof(dumpi_status) : member_size(item->wire);
    size_t room = (count * size + 7) & ~(size_t)7;
    if (UNLIKELY((uint64_t)count * stored_size > (size_t)(end - at) || !arena_is_ready(pool, room)))
        return NULL;
    uint8_t *element = *out = arena_take_ready(pool, room);
    for (const uint8_t *stop = at + count * stored_size; at != stop; at += stored_size, element += size) {
        if (statuses) {
            dumpi_call_status status = classic_load_status(at, true);
            *(dumpi_status *)(void *)element = arguments_status(&status);
        } else {
            member_store(element, size, classic_load_number(at, item->wire));
        }
    }
    return at;
}

SPECIALIZED const uint8_t *fill_counted(binding plan, const field *item, const uint8_t *at,
                                        const uint8_t *end, uint8_t *members, arena *pool) {
    uint32_t count = load_u32(at);
    void *array = NULL;
    at += sizeof count;
    if (count)
        at = fill_array(item, at, end, count, pool, &array);
    if (item->shape == DUMPI_SHAPE_VECTOR && item->length_param >= 0)
        member_store(members + plan.offsets[item->length_param], sizeof(int), count);
    memcpy(members + plan.offsets[item->param], (void *)&array, sizeof array);
    return at;
}

SPECIALIZED const uint8_t *fill(binding plan, const uint8_t *start, const uint8_t *end, uint8_t *members,
                                arena *pool) {
    const uint8_t *at = start + PREFIX_USUAL_SIZE;
    size_t sure = classic_fixed_size(plan.fields);
    if (plan.fields->rank_param >= 0 || UNLIKELY((size_t)(end - at) < sure))
        return NULL;
    if (plan.fields->field_count == 0)
        member_store(members, sizeof(int64_t), 0);
    UNROLLED
    for (unsigned i = 0; i < plan.fields->field_count; i++) {
        const field *item = &plan.fields->fields[i];
        bool scalar = item->shape == DUMPI_SHAPE_SCALAR;
        size_t size = scalar ? wire_size(item->wire) : sizeof(uint32_t);
        if (item->kind == DUMPI_KIND_STATUS && UNLIKELY(!(start[PREFIX_MASK_AT] & DUMPI_HAS_STATUSES))) {
            memcpy(members + plan.offsets[item->param], (void *)&(void *){NULL}, sizeof(void *));
            continue;
        }
        if (size > sure && UNLIKELY((size_t)(end - at) < size))
            return NULL;
        sure = size > sure ? 0 : sure - size;
        if (scalar) {
            member_store(members + plan.offsets[item->param], member_size(item->wire),
                         classic_load_number(at, item->wire));
            at += size;
        } else if (UNLIKELY(!(at = fill_counted(plan, item, at, end, members, pool)))) {
            return NULL;
        }
    }
    return at;
}

#define DEFINE_FILLER(name)                                                                                  \
    static const uint8_t *fill_##name(const uint8_t *start, const uint8_t *end, void *members,               \
                                      arena *pool) {                                                         \
        return fill((binding){&layout_##name, offsets_##name}, start, end, members, pool);                   \
    }
#define SKIP(name)
RECORD_CALLS(DEFINE_FILLER, SKIP)

#define LIST_FILLER(name) [DUMPI_CALL_##name] = fill_##name,
const direct_filler direct_fillers[DUMPI_END_OF_STREAM] = {RECORD_CALLS(LIST_FILLER, SKIP)};
