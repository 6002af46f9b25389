#include "analysis/roles.h"

/* Two bits for each key. */
static void filter_add(uint64_t *filter, uint32_t key) {
    for (unsigned shift = 0; shift < 32; shift += 16)
        filter[(key >> shift) / 64 % ROLE_FILTER_WORDS] |= UINT64_C(1) << (key >> shift) % 64;
}

bool role_sketch_runs(const role_sketch *sketch, const role_place *place, role_level level) {
    uint32_t key = place->keys[level];
    for (unsigned shift = 0; shift < 32; shift += 16)
        if (!(sketch->runs[level][(key >> shift) / 64 % ROLE_FILTER_WORDS] >> (key >> shift) % 64 & 1))
            return false;
    return true;
}

static uint32_t mixed(uint32_t hash, uint64_t more) {
    uint64_t product = ((uint64_t)hash << 29 ^ more ^ hash) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return (uint32_t)((product ^ product >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

typedef struct frame_keys {
    uint32_t keys[ROLE_LEVELS];
} frame_keys;

/* Addresses differ between ranks, so one with no offset tells nothing. */
static frame_keys keys_within(frame_keys caller, const dumpi_trace *trace, uint64_t site, uint64_t function) {
    const dumpi_code_address *address = dumpi_trace_code_address(trace, site);
    if (address && function)
        caller.keys[ROLE_BY_FUNCTIONS] =
            mixed(caller.keys[ROLE_BY_FUNCTIONS], address->offset - ((site - function) & UINT32_MAX));
    if (address)
        caller.keys[ROLE_BY_SITES] = mixed(caller.keys[ROLE_BY_SITES], address->offset);
    return caller;
}

static frame_keys *keys_of_frames(const dumpi_trace *trace) {
    uint32_t count = dumpi_trace_describe(trace)->frame_count;
    frame_keys *all = memory_zeroed((size_t)count + 1, sizeof *all);
    for (uint32_t number = 1; number <= count; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        if (frame)
            all[number] = keys_within(all[frame->caller ? frame->caller->number : 0], trace, frame->site,
                                      frame->function);
    }
    return all;
}

static void keep_place(role_sketch *sketch, role_place place) {
    size_t at = sketch->place_count < ROLE_PLACES ? sketch->place_count++ : ROLE_PLACES;
    for (; at && sketch->places[at - 1].ns < place.ns; at--)
        if (at < ROLE_PLACES)
            sketch->places[at] = sketch->places[at - 1];
    if (at < ROLE_PLACES)
        sketch->places[at] = place;
}

static void add_places(role_sketch *sketch, const dumpi_trace *trace, const stretches *own) {
    frame_keys *frames = keys_of_frames(trace);
    for (const stretch *one = own->all.items; one < ARRAY_END(own->all); one++) {
        const dumpi_signature *signature = call_point_signature(one->before);
        if (!signature || signature->role == DUMPI_ROLE_INIT)
            continue;
        const dumpi_frame *frame = one->before.path ? dumpi_trace_path(trace, one->before.path) : NULL;
        frame_keys keys = frame ? frames[frame->number] : keys_within(frames[0], trace, one->before.site, 0);
        for (role_level level = 0; level < ROLE_LEVELS; level++)
            filter_add(sketch->runs[level], keys.keys[level]);
        sketch->has_made_comm |= signature->role == DUMPI_ROLE_CONSTRUCTOR;
        keep_place(sketch, (role_place){{keys.keys[0], keys.keys[1]},
                                        one->before,
                                        (float)stretch_whole_ns(one),
                                        (float)stretch_gap_ns(one),
                                        (float)one->count});
    }
    for (const role_place *place = sketch->places; place < sketch->places + sketch->place_count; place++) {
        sketch->ns += place->ns;
        sketch->work_ns += place->work_ns;
        sketch->calls += place->calls;
    }
    free(frames);
}

static void name_program(role_sketch *sketch, const char *command) {
    size_t end = strcspn(command, " "), start = end;
    while (start && command[start - 1] != '/')
        start--;
    memcpy(sketch->program, command + start, end - start < ROLE_NAME_SIZE ? end - start : ROLE_NAME_SIZE - 1);
}

role_sketch role_sketch_of(const dumpi_trace *trace, const stretches *own, int64_t compute_ns) {
    role_sketch sketch = {.compute_ns = compute_ns};
    const char *command = dumpi_trace_property(trace, "command");
    if (command)
        name_program(&sketch, command);
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        if (signature && is_point_to_point(signature))
            sketch.messages += dumpi_trace_calls_made(trace, label);
    }
    if (own->all.count)
        add_places(&sketch, trace, own);
    return sketch;
}
