#include "classic/reading.h"

#include "classic/calls.h"
#include "classic/direct.h"
#include "classic/profile.h"

static int stop_reading(profile_state *state, const char *message) {
    state->failed = true;
    state->calls.trace->ahead.quick_end = 0;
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
    state->cpu = state->wall = (dumpi_time){{0, 0}, {0, 0}};
    profile->cpu_time_offset = trace->info.cpu_bias;
    profile->wall_time_offset = trace->info.wall_bias;
    return 1;
}

static dumpi_clock clock_of(int64_t ns) {
    stamp split = stamp_of(ns, 0);
    return (dumpi_clock){(int32_t)(split >> 32), (int32_t)(split & UINT32_MAX)};
}

static int64_t ns_of(dumpi_clock clock) {
    return clock.sec * NS_PER_SECOND + clock.nsec;
}

static void note_counters(profile_state *state, const dumpi_call *call) {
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

/* NULL at the end. Calls after damage are not given: a simulator could not know what it has missed. */
static const dumpi_call *announce(profile_state *state) {
    feed *calls = &state->calls;
    calls->end_ns = ns_of(state->wall.stop);
    calls->cpu_end_ns = ns_of(state->cpu.stop);
    const dumpi_call *call = state->announced = state->failed ? NULL : feed_next(calls);
    if (!state->failed && calls->err.result)
        stop_reading(state, calls->err.message);
    if (call) {
        state->cpu = (dumpi_time){clock_of(call->cpu_start_ns), clock_of(call->cpu_end_ns)};
        state->wall = (dumpi_time){clock_of(call->start_ns), clock_of(call->end_ns)};
        note_counters(state, call);
    }
    if (state->counters.count > 0)
        calls->trace->ahead.quick_end = 0;
    return call;
}

dumpi_function dumpi_read_next_function(dumpi_profile *profile) {
    const dumpi_call *call = profile_trace(profile) ? announce(profile->membuf) : NULL;
    return call ? (dumpi_function)call->signature->label : DUMPI_END_OF_STREAM;
}

/* Leaves it announced. NULL with a message. */
static const dumpi_call *current_call(dumpi_profile *profile) {
    profile_state *state = profile->membuf;
    if (state && state->announced)
        return state->announced;
    if (!profile_trace(profile) || !state)
        return NULL;
    if (!announce(state) && !state->failed)
        profile_complain("%s: there are no more records", state->calls.trace->info.path);
    return state->announced;
}

/* Takes the announced record, or else the next. NULL, with a message, if it is not one of this call. */
static const dumpi_call *take_record(dumpi_profile *profile, unsigned label) {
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

int reading_grab(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg, unsigned label) {
    const dumpi_call *call = take_record(profile, label);
    if (!call || !callout)
        return call != NULL;
    profile_state *state = profile->membuf;
    any_arguments members = {0};
    arena_reset(&state->arrays);
    if (!arguments_fill(classic_calls[label].plan, call, &state->arrays, &members))
        return stop_reading(state, "out of memory");
    callout(&members, (uint16_t)call->thread, &state->cpu, &state->wall, &state->counters, userarg);
    return 1;
}

int libundumpi_grab_all_functions(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg) {
    const dumpi_call *call = current_call(profile);
    return call && reading_grab(profile, callout, userarg, call->signature->label);
}

int reading_copy(void *members, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall, dumpi_perfinfo *perf,
                 dumpi_profile *profile, unsigned label) {
    const dumpi_call *call = take_record(profile, label);
    if (!call)
        return 0;
    profile_state *state = profile->membuf;
    memset(members, 0, classic_calls[label].size);
    if (!arguments_fill(classic_calls[label].plan, call, NULL, members))
        return stop_reading(state, "out of memory");
    if (thread)
        *thread = (uint16_t)call->thread;
    if (cpu)
        *cpu = state->cpu;
    if (wall)
        *wall = state->wall;
    if (perf && call->counter_count)
        *perf = state->counters;
    else if (perf)
        perf->count = 0;
    return 1;
}

/* False if the next record must go the long way. `callarr` has this library's handlers if `own_handlers`. */
SPECIALIZED bool handle_directly(dumpi_profile *profile, profile_state *state, record_span *ahead,
                                 const libundumpi_cbpair *callarr, void *userarg, bool own_handlers) {
    const uint8_t *start = ahead->at;
    if (UNLIKELY((uintptr_t)start >= ahead->quick_end))
        return false;
    size_t label = load_u16(start);
    if (UNLIKELY(label >= DUMPI_END_OF_STREAM || !direct_fillers[label] ||
                 (!own_handlers && callarr[label].handler != classic_calls[label].handler)))
        return false;
    any_arguments members;
    const uint8_t *after = direct_fillers[label](state, start, ahead->stop, &members);
    if (UNLIKELY(!after))
        return false;
    ahead->at = after;
    ahead->calls++;
    state->announced = NULL;
    if (callarr[label].callout)
        callarr[label].callout(&members, load_u16(start + PREFIX_LEAST), &state->cpu, &state->wall,
                               &state->counters, userarg);
    profile->pos += (size_t)(after - start);
    return true;
}

NOT_INLINED static bool handle_one(dumpi_profile *profile, profile_state *state,
                                   const libundumpi_cbpair *callarr, void *userarg, int *finalized) {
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
    profile_state *state = profile->membuf;
    if (!state || !state->calls.trace)
        return profile_complain("the profile is not open for reading");
    int ignored;
    /* Only the long way reads from the file, which the program may have opened anew. */
    bool handled = handle_directly(profile, state, &state->calls.trace->ahead, callarr, userarg, false) ||
                   (profile_trace(profile) &&
                    handle_one(profile, state, callarr, userarg, mpi_finalized ? mpi_finalized : &ignored));
    return handled && !feed_lacks_end_marker(&state->calls);
}

/* False at the end. */
SPECIALIZED bool handle_next(dumpi_profile *profile, profile_state *state, record_span *ahead,
                             const libundumpi_cbpair *callarr, void *userarg) {
    int finalized;
    return LIKELY(handle_directly(profile, state, ahead, callarr, userarg, true)) ||
           handle_one(profile, state, callarr, userarg, &finalized);
}

static void show_progress(const dumpi_profile *profile, const char *name, int *shown) {
    int percent = profile->total_file_size ? (int)(100 * profile->pos / profile->total_file_size) : 0;
    if (percent > *shown && !feed_lacks_end_marker(&profile->membuf->calls))
        printf("DUMPI trace %3d percent complete: %s\n", *shown = percent, name ? name : "");
}

int undumpi_read_stream_full(const char *metaname, dumpi_profile *profile,
                             const libundumpi_callbacks *callbacks, void *userarg, bool print_progress) {
    if (!dumpi_start_stream_read(profile))
        return 0;
    libundumpi_cbpair callarr[DUMPI_END_OF_STREAM];
    libundumpi_populate_callbacks(callbacks, callarr);
    profile_state *state = profile->membuf;
    record_span *ahead = &state->calls.trace->ahead;
    for (int shown = 0; print_progress && handle_next(profile, state, ahead, callarr, userarg);) {
        show_progress(profile, metaname, &shown);
        if (profile->pos >= profile->terminate_pos)
            break;
    }
    while (!print_progress && handle_next(profile, state, ahead, callarr, userarg) &&
           LIKELY(profile->pos < profile->terminate_pos))
        continue;
    return !state->failed;
}

int undumpi_read_stream(dumpi_profile *profile, const libundumpi_callbacks *callbacks, void *userarg,
                        bool print_progress) {
    return undumpi_read_stream_full("", profile, callbacks, userarg, print_progress);
}
