/* The functions that exist once for each call, and the tables of callbacks. */
#include "classic/calls.h"

#include "classic/reading.h"
#include "classic/writing.h"
#include "classic_calls.h"
#include "layouts.h"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_FUNCTIONS(name, structure, callback, reader, writer, grabber)                                 \
    _Static_assert(sizeof(structure) <= sizeof(any_arguments), "no room for " #structure);                   \
    int reader(structure *prm, uint16_t *thread, dumpi_time *cpu, dumpi_time *wall, dumpi_perfinfo *perf,    \
               dumpi_profile *profile) {                                                                     \
        return reading_copy(prm, thread, cpu, wall, perf, profile, DUMPI_CALL_##name);                       \
    }                                                                                                        \
    int writer(const structure *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,         \
               const dumpi_perfinfo *perf, const dumpi_outputs *output, dumpi_profile *profile) {            \
        return writing_record(prm, thread, cpu, wall, perf, output, profile, DUMPI_CALL_##name);             \
    }                                                                                                        \
    int grabber(dumpi_profile *profile, libundumpi_unsafe_fun callout, void *userarg) {                      \
        return reading_grab(profile, callout, userarg, DUMPI_CALL_##name);                                   \
    }
// NOLINTEND(bugprone-macro-parentheses)
CLASSIC_CALLS(DEFINE_FUNCTIONS)

#define DESCRIBE(name, structure, callback, reader, writer, grabber)                                         \
    [DUMPI_CALL_##name] = {{&layout_##name, offsets_##name},                                                 \
                           grabber,                                                                          \
                           offsetof(libundumpi_callbacks, callback),                                         \
                           sizeof(structure)},
const classic_call classic_calls[DUMPI_END_OF_STREAM] = {CLASSIC_CALLS(DESCRIBE)};

void libundumpi_set_callbacks(libundumpi_callbacks *callbacks, dumpi_generic_call call) {
    for (size_t offset = 0; offset < sizeof *callbacks; offset += sizeof call)
        memcpy((char *)callbacks + offset, (const void *)&call, sizeof call);
}

void libundumpi_clear_callbacks(libundumpi_callbacks *callbacks) {
    libundumpi_set_callbacks(callbacks, NULL);
}

void libundumpi_populate_handlers(const libundumpi_callbacks *callbacks, libundumpi_cbpair *callarr) {
    (void)callbacks;
    for (unsigned label = 0; label < DUMPI_END_OF_STREAM; label++)
        callarr[label].handler = classic_calls[label].handler;
    callarr[DUMPI_ALL_FUNCTIONS].handler = libundumpi_grab_all_functions;
}

void libundumpi_populate_callouts(const libundumpi_callbacks *callbacks, libundumpi_cbpair *callarr) {
    for (unsigned label = 0; label < DUMPI_END_OF_STREAM; label++) {
        callarr[label].callout = NULL;
        if (callbacks && classic_calls[label].handler)
            memcpy((void *)&callarr[label].callout,
                   (const char *)callbacks + classic_calls[label].callback_offset,
                   sizeof callarr[label].callout);
    }
}

void libundumpi_populate_callbacks(const libundumpi_callbacks *callbacks, libundumpi_cbpair *callarr) {
    libundumpi_populate_handlers(callbacks, callarr);
    libundumpi_populate_callouts(callbacks, callarr);
}
