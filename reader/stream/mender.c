#include "stream/mender.h"

#include "stream/clock.h"

/* Threads' records may be out of order, but not by this much. */
#define DISORDER_NS (600 * NS_PER_SECOND)

static void unwrap(unwrapper *clock, int64_t *start_ns, int64_t *end_ns) {
    int64_t shift = clock->shift_ns;
    int64_t step = time_since(time_plus(*end_ns, shift), clock->latest_ns);
    if (step < -DISORDER_NS && clock->started)
        shift = clock->shift_ns = time_plus(shift, ERA_NS);
    else if (step > ERA_NS - DISORDER_NS && shift)
        shift = time_since(shift, ERA_NS); /* a straggler from before the wrap */
    bool straddles = time_since(*start_ns, *end_ns) > DISORDER_NS;
    *start_ns = time_plus(*start_ns, straddles ? time_since(shift, ERA_NS) : shift);
    *end_ns = time_plus(*end_ns, shift);
    clock->latest_ns = shift == clock->shift_ns ? *end_ns : clock->latest_ns;
    clock->started = true;
}

void mender_unwrap(mender *mend, dumpi_call *call) {
    if (call->mask & DUMPI_HAS_CPU_TIME)
        unwrap(&mend->cpu, &call->cpu_start_ns, &call->cpu_end_ns);
    if (call->mask & DUMPI_HAS_WALL_TIME)
        unwrap(&mend->wall, &call->start_ns, &call->end_ns);
}

void mender_mend(decoder *dec) {
    const layout *plan = layout_of(dec->call.signature->label);
    for (unsigned i = 0; i < plan->field_count; i++)
        mend_field(dec, &plan->fields[i]);
}
