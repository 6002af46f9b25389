#include "analysis/report/moments.h"

int64_t *moments_common_origins(time_axis own, const waits *found) {
    int64_t *origins = memory_zeroed(own.in->rank_count, sizeof *origins);
    for (size_t i = 0; i < found->ranks.count; i++) {
        int64_t index = run_input_index_of(own.in, found->ranks.items[i].rank);
        if (index < 0)
            continue;
        origins[index] = own.origins_ns[index];
        add_to(&origins[index], found->ranks.items[i].shift_ns);
    }
    return origins;
}

void moment_json(json *to, const char *key, time_axis axis, moment when) {
    if (!axis.origins_ns || !moment_is_known(when) || run_input_index_of(axis.in, when.rank) < 0)
        return;
    json_open(to, key, '[');
    json_unsigned(to, NULL, when.rank);
    json_signed(to, NULL, axis_time(axis, when.rank, when.from_ns));
    json_signed(to, NULL, axis_time(axis, when.rank, when.to_ns));
    json_close(to, ']');
}
