#include "control/annotations.h"
#include "job/job.h"
#include "objects/object_tracker.h"
#include "recorder/filter.h"
#include "recorder/process.h"
#include <dumpi/libdumpi/libdumpi.h>

void libdumpi_disable_profiling(void) {
    libdumpi_set_profiling(DUMPI_ALL_FUNCTIONS, DUMPI_DISABLE);
}

void libdumpi_enable_profiling(void) {
    libdumpi_set_profiling(DUMPI_ALL_FUNCTIONS, DUMPI_ENABLE);
}

static void set_call(unsigned label, dumpi_setting setting) {
    for (; label < DUMPI_LABEL_LIMIT; label += DUMPI_LABEL_LARGE)
        POKE(filter.calls[label], (uint8_t)setting);
}

void libdumpi_set_profiling(dumpi_function function, dumpi_setting setting) {
    process_start(&object_tracker);
    if (function == DUMPI_ALL_FUNCTIONS)
        filter_pause(PAUSED_BY_PROGRAM, setting == DUMPI_DISABLE);
    else
        set_call(function, setting);
}

int libdumpi_set_profiling_by_name(const char *name, dumpi_setting setting) {
    process_start(&object_tracker);
    const dumpi_signature *call = name ? dumpi_signature_named(name) : NULL;
    if (call)
        set_call(call->label, setting);
    return call ? 0 : -1;
}

void libdumpi_set_output(const char *fileroot) {
    process_start(&object_tracker);
    if (fileroot && *fileroot)
        job_set_fileroot(fileroot);
}

void libdumpi_set_status_output(dumpi_setting setting) {
    process_start(&object_tracker);
    filter_set_statuses(setting);
}

const uint32_t *libdumpi_call_counts(void) {
    process_start(&object_tracker);
    return filter_watch_counts();
}

void libdumpi_region_begin(const char *name) {
    annotations_add_region(DUMPI_CALL_Function_enter, name, &ORIGIN(false));
}

void libdumpi_region_end(const char *name) {
    annotations_add_region(DUMPI_CALL_Function_exit, name, &ORIGIN(false));
}

void libdumpi_set_keyval(const char *key, const char *value) {
    annotations_add_keyval(key, value);
}
