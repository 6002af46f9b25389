#include "analysis/stats/profile_wire.h"

#include "analysis/stats/profile_sums.h"
#include <stdlib.h>

static void carry_signature(wire *line, const dumpi_signature **signature) {
    unsigned label = !line->is_read && *signature ? (*signature)->label : DUMPI_LABEL_LIMIT;
    WIRE_CARRY(line, label);
    *signature = dumpi_signature_of(label);
}

static void carry_counters(wire *line, profile_counters *list) {
    WIRE_CARRY_ARRAY(line, *list);
    for (size_t i = 0; i < list->count; i++)
        wire_carry_text(line, &list->items[i].name);
}

static void carry_group(wire *line, profile_group *group) {
    WIRE_CARRY(line, *group);
    wire_carry_text(line, &group->name);
    carry_signature(line, &group->signature);
    carry_counters(line, &group->counters);
}

static void take_group(wire *line, profile *part, profile_axis axis) {
    profile_group taken;
    carry_group(line, &taken);
    profile_group *place = group_like(part, axis, &taken);
    group_free(place);
    *place = taken;
}

void profile_carry(wire *line, profile *part) {
    WIRE_CARRY(line, part->timed);
    WIRE_CARRY(line, part->has_cpu);
    WIRE_CARRY(line, part->unreturned);
    WIRE_CARRY(line, part->sizes);
    WIRE_CARRY_ARRAY(line, part->threads);
    WIRE_CARRY_ARRAY(line, part->calls);
    for (size_t i = 0; i < part->calls.count; i++) {
        carry_signature(line, &part->calls.items[i].signature);
        carry_counters(line, &part->calls.items[i].counters);
    }
    WIRE_CARRY_ARRAY(line, part->ranks);
    for (size_t i = 0; i < part->ranks.count; i++)
        carry_counters(line, &part->ranks.items[i].counters);
    for (profile_axis axis = 0; axis < PROFILE_AXES; axis++) {
        size_t count = part->groups[axis].count;
        WIRE_CARRY(line, count);
        for (size_t i = 0; i < count; i++)
            if (line->is_read)
                take_group(line, part, axis);
            else
                carry_group(line, &part->groups[axis].items[i]);
    }
}
