#include "analysis/stats/profile_serialise.h"

#include "analysis/stats/profile_sums.h"
#include <stdlib.h>

static void serialise_counters(serialiser *data, profile_counters *list) {
    SERIALISE_ARRAY(data, *list);
    for (size_t i = 0; i < list->count; i++)
        serialise_text(data, &list->items[i].name);
}

static void serialise_group(serialiser *data, profile_group *group) {
    SERIALISE(data, *group);
    serialise_text(data, &group->name);
    serialise_signature(data, &group->signature);
    serialise_counters(data, &group->counters);
}

static void take_group(serialiser *data, profile *part, profile_axis axis) {
    profile_group taken;
    serialise_group(data, &taken);
    profile_group *place = group_like(part, axis, &taken);
    group_free(place);
    *place = taken;
}

void profile_serialise(serialiser *data, void *result) {
    profile *part = result;
    SERIALISE(data, part->timed);
    SERIALISE(data, part->has_cpu);
    SERIALISE(data, part->unreturned);
    SERIALISE(data, part->sizes);
    SERIALISE_ARRAY(data, part->threads);
    SERIALISE_ARRAY(data, part->calls);
    for (size_t i = 0; i < part->calls.count; i++) {
        serialise_signature(data, &part->calls.items[i].signature);
        serialise_counters(data, &part->calls.items[i].counters);
    }
    SERIALISE_ARRAY(data, part->ranks);
    for (size_t i = 0; i < part->ranks.count; i++)
        serialise_counters(data, &part->ranks.items[i].counters);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        size_t count = part->groups[axis].count;
        SERIALISE(data, count);
        for (size_t i = 0; i < count; i++)
            if (data->is_read)
                take_group(data, part, axis);
            else
                serialise_group(data, &part->groups[axis].items[i]);
    }
}
