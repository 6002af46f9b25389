#include "recorder/process.h"

#include "config/settings.h"
#include "recorder/enclosure.h"
#include "recorder/filter.h"
#include "recorder/gate.h"
#include "recorder/sampler.h"
#include "recorder/store.h"
#include "support/fence.h"
#include "support/linkage.h"
#include "support/notice.h"
#include "support/symbols.h"
#include "support/unwind.h"
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

static atomic_bool started;
const handle_tracker *_Atomic tracker;

static void after_fork(void) {
    gate_renew();
    thread_after_fork();
    sampler_after_fork();
    tracker->after_fork();
    store_after_fork();
}

/* A library that has the static tracer in it must outlive the handlers that the tracer registers. */
static void stay_loaded(const module *own) {
    if (*own->path)
        dlopen(own->path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static bool has_fortran_bindings(const module *mpi) {
    symbols exported = symbols_of(mpi);
    return symbols_find(&exported, "pmpi_init_") != NULL;
}

/* So that MPI's own threads, and functions that the tracer does not wrap, are not taken for the program. */
static void locate_mpi(const module *own) {
    module mpi;
    if (module_holding(linkage_mpi_address(), &mpi) && *mpi.path && mpi.start != own->start &&
        !has_fortran_bindings(&mpi)) {
        POKE(gate_mpi_start, mpi.start);
        POKE(gate_mpi_size, mpi.end - mpi.start);
    }
}

static void start(void) {
    linkage_start();
    module own;
    if (module_holding((uintptr_t)&started, &own)) {
        stay_loaded(&own);
        locate_mpi(&own);
        enclosure_start(own.start, own.end);
    }
    notice_note(LAUNCH_NOTE_CALLED, "%s", program_invocation_short_name);
    settings_load(&configured);
    clock_start();
    filter_start();
    store_choose_mode();
    tracker->start();
    fence_prepare();
    /* _Fork() and the system call run no handlers, but a child finds the gate's page cleared. */
    pthread_atfork(NULL, NULL, after_fork);
    gate_renew();
    madvise(&gates, sizeof gates, MADV_WIPEONFORK);
    atomic_store(&started, true);
}

void process_notice_fork(void) {
    if (UNLIKELY(atomic_load(&started) && !PEEK(gates.generation)))
        after_fork();
}

void process_start(const handle_tracker *handles) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!atomic_load(&started)) {
        atomic_store(&tracker, handles);
        pthread_once(&once, start);
    }
    process_notice_fork();
}

/* A signal may have interrupted malloc(). The .live file is then left for `dumpi recover`. */
void process_end(const char *ending) {
    process_notice_fork();
    if (unwind_may_be_in_signal_handler())
        return;
    sampler_stop();
    store_end(ending);
}

static void finish_at_exit(int status, void *unused) {
    (void)status, (void)unused;
    uintptr_t gate = this_thread.gate;
    if (!gate_is_busy(gate))
        gate_occupy((uintptr_t)__builtin_dwarf_cfa(), __builtin_return_address(0));
    process_end(NULL);
    this_thread.gate = gate;
}

/* A handler that is registered now runs after all other handlers and destructors, which may still call MPI.
 */
__attribute__((destructor)) static void plan_to_finish(void) {
    if (atomic_load(&started) && on_exit(finish_at_exit, NULL) != 0)
        finish_at_exit(0, NULL);
}
