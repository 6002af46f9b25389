#include "classic/reading.h"

#include "classic/calls.h"

int reading_fail(profile_state *state, const char *message) {
    state->failed = true;
    return profile_complain("%s", message);
}

int dumpi_start_stream_read(dumpi_profile *profile) {
    const dumpi_trace *trace = profile_trace(profile);
    if (!trace)
        return 0;
    profile_state *state = profile->membuf;
    feed_rewind(&state->calls);
    state->announced = NULL;
    state->failed = false;
    profile->cpu_time_offset = trace->info.cpu_bias;
    profile->wall_time_offset = trace->info.wall_bias;
    return 1;
}

/* NULL at the end. Calls after damage are not given: a simulator could not know what it has missed. */
SPECIALIZED const dumpi_call *announce(profile_state *state) {
    const dumpi_call *call = LIKELY(!state->failed) ? feed_next(&state->calls) : NULL;
    if (UNLIKELY(!call) && !state->failed && state->calls.err.result)
        reading_fail(state, state->calls.err.message);
    return state->announced = call;
}

dumpi_function dumpi_read_next_function(dumpi_profile *profile) {
    const dumpi_call *call = profile_trace(profile) ? announce(profile->membuf) : NULL;
    return call ? (dumpi_function)call->signature->label : DUMPI_END_OF_STREAM;
}

/* Leaves it announced. NULL with a message. */
static const dumpi_call *current_call(dumpi_profile *profile) {
    if (!profile_trace(profile))
        return NULL;
    profile_state *state = profile->membuf;
    if (!state->announced && !announce(state) && !state->failed)
        profile_complain("%s: there are no more records", state->calls.trace->info.path);
    return state->announced;
}

const dumpi_call *reading_take(dumpi_profile *profile, unsigned label) {
    const dumpi_call *call = current_call(profile);
    if (call && call->signature->label != label) {
        profile_complain("%s: the next record is one of %s, not of %s",
                         profile->membuf->calls.trace->info.path, call->signature->name,
                         dumpi_function_names[label]);
        return NULL;
    }
    if (call)
        profile->membuf->announced = NULL;
    return call;
}

void reading_note_counters(profile_state *state, const dumpi_call *call) {
    dumpi_perfinfo *perf = &state->counters;
    if ((uint32_t)perf->count != call->counter_count) {
        const dumpi_trace_info *info = &state->calls.trace->info;
        *perf = (dumpi_perfinfo){.count = (int32_t)call->counter_count};
        for (size_t i = 0; i < call->counter_count && i < info->counter_count; i++)
            snprintf(perf->counter_tag[i], sizeof perf->counter_tag[i], "%s", info->counter_names[i]);
    }
    for (size_t i = 0; i < call->counter_count; i++) {
        perf->invalue[i] = call->counters[2 * i];
        perf->outvalue[i] = call->counters[2 * i + 1];
    }
}

int reading_grab_any(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg, unsigned label) {
    return reading_grab(profile, callout, userarg, label, classic_calls[label].plan, false);
}

int libundumpi_grab_all_functions(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg) {
    const dumpi_call *call = current_call(profile);
    return call && reading_grab_any(profile, callout, userarg, call->signature->label);
}

int reading_copy(void *members, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall, dumpi_perfinfo *perf,
                 dumpi_profile *profile, unsigned label) {
    const dumpi_call *call = reading_take(profile, label);
    if (!call)
        return 0;
    profile_state *state = profile->membuf;
    memset(members, 0, classic_calls[label].size);
    if (!arguments_fill_any(classic_calls[label].plan, call, NULL, members))
        return reading_fail(state, "out of memory");
    if (thread)
        *thread = (uint16_t)call->thread;
    if (cpu)
        *cpu = (dumpi_time){reading_clock(call->cpu_start_ns), reading_clock(call->cpu_end_ns)};
    if (wall)
        *wall = (dumpi_time){reading_clock(call->start_ns), reading_clock(call->end_ns)};
    reading_note_counters(state, call);
    if (perf && call->counter_count)
        *perf = state->counters;
    else if (perf)
        perf->count = 0;
    return 1;
}

SPECIALIZED bool handle_one(dumpi_profile *profile, profile_state *state, const libundumpi_cbpair *callarr,
                            void *userarg, int *finalized) {
    const dumpi_call *call = announce(state);
    if (UNLIKELY(!call))
        return false;
    unsigned label = call->signature->label;
    if (label == DUMPI_Finalize)
        *finalized = 1;
    uint64_t position = feed_position(&state->calls);
    if (LIKELY(callarr[label].handler))
        callarr[label].handler(profile, callarr[label].callout, userarg);
    profile->pos = position;
    return true;
}

int undumpi_read_single_call(dumpi_profile *profile, libundumpi_cbpair *callarr, void *userarg,
                             int *mpi_finalized) {
    int ignored;
    return profile_trace(profile) &&
           handle_one(profile, profile->membuf, callarr, userarg, mpi_finalized ? mpi_finalized : &ignored) &&
           !feed_lacks_end_marker(&profile->membuf->calls);
}

int undumpi_read_stream_full(const char *metaname, dumpi_profile *profile,
                             const libundumpi_callbacks *callbacks, void *userarg, bool print_progress) {
    if (!dumpi_start_stream_read(profile))
        return 0;
    profile_state *state = profile->membuf;
    libundumpi_cbpair callarr[DUMPI_END_OF_STREAM];
    libundumpi_populate_callbacks(callbacks, callarr);
    int finalized = 0, shown = 0;
    while (handle_one(profile, state, callarr, userarg, &finalized)) {
        if (UNLIKELY(print_progress) && profile->total_file_size) {
            int percent = (int)(100 * profile->pos / profile->total_file_size);
            if (percent > shown && !feed_lacks_end_marker(&state->calls))
                printf("DUMPI trace %3d percent complete: %s\n", shown = percent, metaname ? metaname : "");
        }
        if (UNLIKELY(profile->pos >= profile->terminate_pos))
            break;
    }
    return !state->failed;
}

int undumpi_read_stream(dumpi_profile *profile, const libundumpi_callbacks *callbacks, void *userarg,
                        bool print_progress) {
    return undumpi_read_stream_full("", profile, callbacks, userarg, print_progress);
}
