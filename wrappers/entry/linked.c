/* What both static libraries have besides the functions of MPI. */
#include "control/annotations.h"
#include "entry/tracer.h"
#include "job/job.h"
#include "natives.h"

__attribute__((section(".note.dumpi"), used, aligned(4))) static const struct {
    ElfW(Nhdr) head;
    char owner[sizeof STATIC_TRACER_OWNER];
} note = {{sizeof STATIC_TRACER_OWNER, 0, STATIC_TRACER_NOTE}, STATIC_TRACER_OWNER};

/* The hooks of -finstrument-functions. They are weak, so a program's own win. */
EXPORTED __attribute__((weak)) profile_hook __cyg_profile_func_enter, __cyg_profile_func_exit;

void __cyg_profile_func_enter(void *function, void *site) {
    annotations_add_function(DUMPI_CALL_Function_enter, function, site, &ORIGIN(false));
}

void __cyg_profile_func_exit(void *function, void *site) {
    annotations_add_function(DUMPI_CALL_Function_exit, function, site, &ORIGIN(false));
}

/* The linker may have given the program's calls straight to MPI. */
__attribute__((destructor)) static void check_for_bypass(void) {
    int has_run = 0;
    if (!job_has_seen_start())
        PMPI_Finalized(&has_run);
    if (has_run)
        job_report_unseen_start();
}
