#include "classic/direct.h"

#include "classic_calls.h"
#include "codec/classic_fields.h"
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
    for (const uint8_t *last = element + count * size; element != last; element += size) {
        if (statuses) {
            dumpi_call_status status = classic_load_status(at, true);
            *(dumpi_status *)(void *)element = arguments_status(&status);
        } else {
            member_store(element, size, classic_load_number(at, item->wire));
        }
        at += stored_size;
        FORGET(at);
    }
    return at;
}

SPECIALIZED const uint8_t *fill_counted(binding plan, const field *item, const uint8_t *at,
                                        const uint8_t *end, uint8_t *members, arena *pool) {
    uint32_t count = load_u32(at);
    void *array = NULL;
    at += sizeof count;
    if (count && item->shape == DUMPI_SHAPE_STATUS)
        at = LIKELY(count == 1) ? fill_array(item, at, end, 1, pool, &array) : NULL;
    else if (count)
        at = fill_array(item, at, end, count, pool, &array);
    if (item->shape == DUMPI_SHAPE_VECTOR && item->length_param >= 0)
        member_store(members + plan.offsets[item->length_param], sizeof(int), count);
    memcpy(members + plan.offsets[item->param], (void *)&array, sizeof array);
    return at;
}

SPECIALIZED const uint8_t *fill_members(binding plan, const uint8_t *start, const uint8_t *end,
                                        uint8_t *members, arena *pool) {
    const uint8_t *at = start + PREFIX_USUAL_SIZE;
    if (plan.fields->rank_param >= 0 || UNLIKELY((size_t)(end - at) < classic_fixed_size(plan.fields, 0)))
        return NULL;
    if (plan.fields->field_count == 0)
        member_store(members, sizeof(int64_t), 0);
    UNROLLED
    for (unsigned i = 0; i < plan.fields->field_count; i++) {
        const field *item = &plan.fields->fields[i];
        if (item->shape == DUMPI_SHAPE_SCALAR) {
            member_store(members + plan.offsets[item->param], member_size(item->wire),
                         classic_load_number(at, item->wire));
            at += wire_size(item->wire);
            continue;
        }
        if (item->kind == DUMPI_KIND_STATUS && UNLIKELY(!(start[PREFIX_MASK_AT] & DUMPI_HAS_STATUSES)))
            memcpy(members + plan.offsets[item->param], (void *)&(void *){NULL}, sizeof(void *));
        else
            at = fill_counted(plan, item, at, end, members, pool);
        if (UNLIKELY(!at || (size_t)(end - at) < classic_fixed_size(plan.fields, i + 1)))
            return NULL;
    }
    return at;
}

READS_USUAL_PREFIX SPECIALIZED const uint8_t *fill(binding plan, profile_state *state, const uint8_t *start,
                                                   const uint8_t *end, void *members) {
    if (UNLIKELY(!usual_prefix_has_mask(start[PREFIX_MASK_AT])))
        return NULL;
    arena pool = arena_borrow(&state->arrays);
    const uint8_t *after = fill_members(plan, start, end, members, &pool);
    if (UNLIKELY(!after))
        return NULL;
    usual_prefix_split_times(start + PREFIX_USUAL_CPU_AT, state->cpu_bias, &state->cpu);
    usual_prefix_split_times(start + PREFIX_USUAL_WALL_AT, state->wall_bias, &state->wall);
    return after;
}

#define DEFINE_FILLER(name)                                                                                  \
    READS_USUAL_PREFIX static const uint8_t *fill_##name(profile_state *state, const uint8_t *start,         \
                                                         const uint8_t *end, void *members) {                \
        return fill((binding){&layout_##name, offsets_##name}, state, start, end, members);                  \
    }
NUMERIC_RECORDS(DEFINE_FILLER)

#define LIST_FILLER(name) [DUMPI_CALL_##name] = fill_##name,
const direct_filler direct_fillers[DUMPI_END_OF_STREAM] = {NUMERIC_RECORDS(LIST_FILLER)};
