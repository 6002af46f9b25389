/* Hands the announced record to a callback, or to the caller's own structs. */
#ifndef DUMPI_CLASSIC_READING_H
#define DUMPI_CLASSIC_READING_H

#include "classic/arguments.h"
#include "classic/profile.h"

/* Takes the announced record, or else the next. NULL, with a message, if it is not one of this call. */
const dumpi_call *reading_take(dumpi_profile *profile, unsigned label);
/* Brings the profile's counters up to date with the call. */
void reading_note_counters(profile_state *state, const dumpi_call *call);
/* Stops the reading with a message, and returns 0. */
int reading_fail(profile_state *state, const char *message);

SPECIALIZED dumpi_clock reading_clock(int64_t ns) {
    /* Shifted, so that an unsigned division rounds negative times down. */
    uint64_t shifted = (uint64_t)ns + ((uint64_t)NS_PER_SECOND << 31), seconds = shifted / NS_PER_SECOND;
    return (dumpi_clock){(int32_t)((uint32_t)seconds ^ 1U << 31),
                         (int32_t)(shifted - seconds * NS_PER_SECOND)};
}

SPECIALIZED int reading_grab(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg,
                             unsigned label, binding plan, bool specialized) {
    profile_state *state = profile->membuf;
    const dumpi_call *call = state->announced;
    if (UNLIKELY(!call || call->signature->label != label) && !(call = reading_take(profile, label)))
        return 0;
    state->announced = NULL;
    if (!callout)
        return 1;
    any_arguments members;
    members.numbers[0] = 0; /* for the calls that have no arguments */
    arena_reset(&state->arrays);
    if (UNLIKELY(!(specialized ? arguments_fill(plan, call, &state->arrays, &members)
                               : arguments_fill_any(plan, call, &state->arrays, &members))))
        return reading_fail(state, "out of memory");
    if (UNLIKELY(call->counter_count | (uint32_t)state->counters.count))
        reading_note_counters(state, call);
    dumpi_time cpu = {reading_clock(call->cpu_start_ns), reading_clock(call->cpu_end_ns)};
    dumpi_time wall = {reading_clock(call->start_ns), reading_clock(call->end_ns)};
    callout(&members, (uint16_t)call->thread, &cpu, &wall, &state->counters, userarg);
    return 1;
}

/* The same for any call, not specialized. */
int reading_grab_any(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg, unsigned label);

/* All the dumpi_read_X() functions. */
int reading_copy(void *members, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall, dumpi_perfinfo *perf,
                 dumpi_profile *profile, unsigned label);

#endif
