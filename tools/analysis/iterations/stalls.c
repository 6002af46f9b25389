#include "analysis/iterations/stalls.h"

static uint32_t tag_of(call_point point, bool is_in_call) {
    uint64_t key =
        point.site ^ (uint64_t)point.path << 40 ^ (uint64_t)point.label << 24 ^ (uint64_t)is_in_call << 63;
    return (uint32_t)((key ^ key >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static stall *least_of(stalls *all) {
    stall *least = all->kept;
    for (stall *one = all->kept + 1; one < all->kept + STALLS_KEPT; one++)
        least = one->weight_ns < least->weight_ns ? one : least;
    return least;
}

static int64_t beyond(const stall_place *place, int64_t ns) {
    return place->usual_ns < (float)ns ? span_of((int64_t)place->usual_ns, ns) : 0;
}

/* What is usual creeps up from half of the first time, so that a few stalls hardly raise it. */
static void follow(stall_place *place, float ns) {
    float most_ns = 2 * place->usual_ns;
    place->usual_ns =
        place->passes++ ? place->usual_ns + ((ns < most_ns ? ns : most_ns) - place->usual_ns) / 8 : ns / 2;
}

stall *stalls_add(stalls *all, call_point before, bool is_in_call, int64_t ns) {
    uint32_t tag = tag_of(before, is_in_call);
    stall_place *place = &all->places[tag % STALLS_PLACES];
    if (place->tag != tag)
        *place = (stall_place){.tag = tag};
    int64_t extra_ns = beyond(place, ns);
    follow(place, (float)ns);
    all->most_passes = place->passes > all->most_passes ? place->passes : all->most_passes;
    /* Work that only some iterations do is usual at its place, and still makes them slow. */
    int64_t weight_ns = greater(extra_ns, place->passes <= all->most_passes / 4 ? ns / 2 : 0);
    if (weight_ns <= all->least_ns)
        return NULL;
    stall *kept = all->count < STALLS_KEPT ? &all->kept[all->count++] : least_of(all);
    *kept = (stall){.kind = is_in_call ? STALL_IN_CALL : STALL_WORK,
                    .ns = ns,
                    .extra_ns = extra_ns,
                    .weight_ns = weight_ns,
                    .before = before};
    all->least_ns = least_of(all)->weight_ns;
    return kept;
}

void stalls_end(stalls *all) {
    for (stall *one = all->kept; one < all->kept + all->count; one++) {
        uint32_t tag = tag_of(one->before, one->kind == STALL_IN_CALL);
        const stall_place *place = &all->places[tag % STALLS_PLACES];
        if (place->tag != tag)
            continue;
        one->passes = place->passes;
        one->extra_ns = lesser(one->extra_ns, beyond(place, one->ns));
    }
}
