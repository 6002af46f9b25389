/* What the shared library does as it is loaded, into MPI programs and into shells and launchers alike. */
#include "support/linkage.h"

#include "base/buffer.h"
#include "job/launcher.h"
#include "support/module.h"
#include "support/notice.h"
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#define PRELOAD "LD_PRELOAD="

typedef struct mpi_census {
    module own, foreign;
} mpi_census;

static const char anchor;

/* The tracer wraps no conversion, so this finds the real library. */
static bool holder_of_mpi(void *handle, module *out) {
    void *function = dlsym(handle, "PMPI_Status_c2f");
    return function && module_holding((uintptr_t)function, out);
}

static bool is_foreign(void *handle, void *context) {
    mpi_census *census = context;
    return holder_of_mpi(handle, &census->foreign) && census->foreign.start != census->own.start;
}

/* Handles mean different things in each MPI, so nothing could be handed on safely. */
static bool report_foreign_mpi(const char *consequence) {
    module tracer;
    mpi_census census;
    void *handle =
        module_holding((uintptr_t)&anchor, &tracer) ? dlopen(tracer.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    bool found = handle && holder_of_mpi(handle, &census.own) && module_each("libmpi", is_foreign, &census);
    if (handle)
        dlclose(handle);
    if (!found)
        return false;
    buffer reason = {0};
    buffer_printf(&reason, "%s uses another MPI (%s) than this tracer was built for (%s)",
                  program_invocation_short_name, census.foreign.path, census.own.path);
    const char *text = reason.failed ? "the program uses another MPI" : (char *)reason.bytes;
    notice_note(LAUNCH_NOTE_UNTRACED, "%s", text);
    if (launcher_is_first_rank() || !consequence)
        notice_say("%s. Build dumpi with -DMPI_C_COMPILER set to the program's mpicc. %s", text,
                   consequence ? consequence : "The program cannot go on with both loaded.");
    buffer_free(&reason);
    return true;
}

void linkage_check(void) {
    if (report_foreign_mpi(NULL))
        _exit(EXIT_FAILURE);
}

/* False if the tracer is not in the list. */
static bool remove_from_preload(const char *list, buffer *out) {
    module tracer;
    bool removed = false;
    if (!module_holding((uintptr_t)&anchor, &tracer))
        return false;
    buffer_printf(out, PRELOAD);
    for (size_t length; *(list += strspn(list, " :")); list += length) {
        length = strcspn(list, " :");
        const char *own = memchr(list, '/', length) ? tracer.path : module_file_name(tracer.path);
        if (length == strlen(own) && memcmp(list, own, length) == 0)
            removed = true;
        else
            buffer_printf(out, "%s%.*s", out->length > strlen(PRELOAD) ? ":" : "", (int)length, list);
    }
    return removed && !out->failed;
}

/* Nothing of the program has run yet, so it can start afresh without the tracer. */
static void restart_if_mpi_is_foreign(char **arguments) {
    const char *list = getenv("LD_PRELOAD");
    buffer variable = {0};
    bool was_started_directly = getauxval(AT_BASE) != 0;
    if (list && was_started_directly && remove_from_preload(list, &variable) &&
        report_foreign_mpi("The job goes on untraced.")) {
        char *program = module_absolute_path("");
        if (program && putenv((char *)variable.bytes) == 0)
            execv(program, arguments);
        free(program);
        linkage_check();
    }
    buffer_free(&variable);
}

static int needs_mpi(struct dl_phdr_info *info, size_t size, void *tracer_path) {
    (void)size;
    const ElfW(Dyn) *entries = NULL;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entries = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    uintptr_t texts = 0;
    for (const ElfW(Dyn) *entry = entries; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB) /* relocated on some machines only */
            texts = entry->d_un.d_ptr + (entry->d_un.d_ptr < info->dlpi_addr ? info->dlpi_addr : 0);
    if (!texts || strcmp(info->dlpi_name, tracer_path) == 0)
        return false;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++) {
        const char *needed = entry->d_tag == DT_NEEDED ? (const char *)(texts + entry->d_un.d_val) : "";
        if (starts_with(needed, "libmpi") || starts_with(needed, "libdumpi"))
            return true;
    }
    return false;
}

/* MPI may bring in UCX, which takes over SIGHUP and the fatal signals as soon as it is loaded. */
static void undo_signal_handlers_of_mpi(void) {
    any_function *disable = as_function(dlsym(RTLD_NEXT, "ucs_debug_disable_signals"));
    module tracer;
    if (disable && module_holding((uintptr_t)&anchor, &tracer) &&
        !dl_iterate_phdr(needs_mpi, (void *)(uintptr_t)tracer.path))
        disable();
    dlerror();
}

__attribute__((constructor)) static void on_loading(int count, char **arguments) {
    (void)count;
    int program_errno = errno;
    restart_if_mpi_is_foreign(arguments);
    undo_signal_handlers_of_mpi();
    errno = program_errno;
}

/* AddressSanitizer ends a program in which another library comes before its own. This one replaces no
 * allocator. */
EXPORTED const char *__asan_default_options(void);
__attribute__((no_sanitize("address", "undefined"))) const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
