#include "analysis/stats/profile_serialise.h"

#include "analysis/stats/profile_sums.h"
#include <stdlib.h>

static void carry_signature(serialiser *data, const dumpi_signature **signature) {
    unsigned label = !data->is_read && *signature ? (*signature)->label : DUMPI_LABEL_LIMIT;
    SERIALISE(data, label);
    *signature = dumpi_signature_of(label);
}

static void carry_counters(serialiser *data, profile_counters *list) {
    SERIALISE_ARRAY(data, *list);
    for (size_t i = 0; i < list->count; i++)
        serialise_text(data, &list->items[i].name);
}

static void carry_group(serialiser *data, profile_group *group) {
    SERIALISE(data, *group);
    serialise_text(data, &group->name);
    carry_signature(data, &group->signature);
    carry_counters(data, &group->counters);
}

static void take_group(serialiser *data, profile *part, profile_axis axis) {
    profile_group taken;
    carry_group(data, &taken);
    profile_group *place = group_like(part, axis, &taken);
    group_free(place);
    *place = taken;
}

void profile_carry(serialiser *data, profile *part) {
    SERIALISE(data, part->timed);
    SERIALISE(data, part->has_cpu);
    SERIALISE(data, part->unreturned);
    SERIALISE(data, part->sizes);
    SERIALISE_ARRAY(data, part->threads);
    SERIALISE_ARRAY(data, part->calls);
    for (size_t i = 0; i < part->calls.count; i++) {
        carry_signature(data, &part->calls.items[i].signature);
        carry_counters(data, &part->calls.items[i].counters);
    }
    SERIALISE_ARRAY(data, part->ranks);
    for (size_t i = 0; i < part->ranks.count; i++)
        carry_counters(data, &part->ranks.items[i].counters);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        size_t count = part->groups[axis].count;
        SERIALISE(data, count);
        for (size_t i = 0; i < count; i++)
            if (data->is_read)
                take_group(data, part, axis);
            else
                carry_group(data, &part->groups[axis].items[i]);
    }
}
