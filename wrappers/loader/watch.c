#include "loader/watch.h"

#include "loader/attach.h"
#include "loader/family.h"
#include "loader/hand_over.h"
#include "loader/installation.h"
#include "loader/patch.h"
#include "loader/placeholders.h"
#include "support/notice.h"
#include <errno.h>
#include <unistd.h>

enum { MOST_LIBRARIES_AT_ONCE = 16 };

/* The MPI and Fortran libraries among the modules that are new. */
typedef struct census {
    size_t old_left;
    bool has_known_family; /* among all modules */
    symbols found[MOST_LIBRARIES_AT_ONCE];
    size_t count;
} census;

typedef struct module_counts {
    unsigned long long ever_added, loaded;
} module_counts;

static _Atomic unsigned long long seen_added;
static census latest;

/* What family_is_loader() looks for. */
EXPORTED extern const char libdumpi_loader;
const char libdumpi_loader = 0;

static int count_module(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    module_counts *counts = context;
    *counts = (module_counts){info->dlpi_adds, counts->loaded + 1};
    return counts->ever_added == atomic_load(&seen_added);
}

/* `loaded` is right only if some are new. */
static module_counts count_modules(void) {
    module_counts counts = {0};
    dl_iterate_phdr(count_module, &counts);
    return counts;
}

/* The calls of a program that has MPI inside it do not go through the dynamic linker. */
static bool enrol(const module *each, void *context) {
    census *on = context;
    if (on->old_left) {
        on->old_left--;
        return false;
    }
    symbols exported = symbols_of(each);
    family kind = *each->path ? family_of(&exported) : FAMILY_NONE;
    on->has_known_family |= kind > FAMILY_OTHER;
    if ((kind != FAMILY_NONE || module_is_binding(each->path)) && on->count < MOST_LIBRARIES_AT_ONCE)
        on->found[on->count++] = exported;
    return false;
}

/* New modules come last. One that has come and gone again makes an old one count as new, which is harmless.
 */
static void take_census(module_counts counts, census *out) {
    unsigned long long added = counts.ever_added - atomic_load(&seen_added);
    out->old_left = added < counts.loaded ? (size_t)(counts.loaded - added) : 0;
    out->count = 0;
    module_each(enrol, out);
}

static void attach_to_new_libraries(module_counts counts, bool is_first) {
    take_census(counts, &latest);
    atomic_store(&seen_added, counts.ever_added);
    for (const symbols *each = latest.found; each < latest.found + latest.count; each++) {
        family kind = family_of(each);
        /* Beside a known MPI, another library that defines PMPI_Init is a tool. */
        if (kind > FAMILY_OTHER || (kind == FAMILY_OTHER && !latest.has_known_family))
            attach_to_mpi(each, is_first);
    }
    for (const symbols *each = latest.found; !is_first && each < latest.found + latest.count; each++)
        if (module_is_binding(each->of.path))
            attach_to_binding(each);
}

/* A program that is built for gprof defines the hook too, and calls its own directly. */
static void yield_hook(void) {
    module program = module_program();
    symbols exported = symbols_of(&program);
    symbol *hook = symbols_find(&exported, "__gmon_start__");
    if (hook && patch_unlock_symbols(&exported)) {
        patch_symbol(&exported, hook, 0);
        patch_lock_symbols(&exported);
    }
}

/* It never waits: loading a tracer comes here again, and so may a thread that holds the dynamic linker's
 * lock. */
void watch_catch_up(void) {
    static atomic_flag is_busy = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_busy))
        return;
    int program_errno = errno;
    bool is_first = !atomic_load(&seen_added);
    if (is_first) {
        installation_locate();
        yield_hook();
        placeholders_withdraw();
    }
    module_counts counts = count_modules();
    if (counts.ever_added != atomic_load(&seen_added))
        attach_to_new_libraries(counts, is_first);
    errno = program_errno;
    atomic_flag_clear(&is_busy);
}

/* The start-up code of every library calls this function of gprof's, if there is one: after all libraries
 * that are loaded together have been relocated, and before their constructors. Unlike LD_AUDIT it slows no
 * call and lets a program with much thread-local storage start, and unlike a wrapper of dlopen() it leaves
 * the caller's search path alone. */
EXPORTED void __gmon_start__(void);
__attribute__((no_sanitize("address", "undefined"))) void __gmon_start__(void) {
    /* A library that does not need the C library may come before that has started. */
    if (!atomic_load(&seen_added) && !environ)
        return;
#ifdef __SANITIZE_ADDRESS__
    extern void __asan_init(void);
    __asan_init();
#endif
    watch_catch_up();
    attach_notice_start_of((uintptr_t)__builtin_return_address(0));
}

__attribute__((constructor)) static void on_loading(int argc, char **argv) {
    watch_catch_up();
    int program_errno = errno;
    if (!latest.has_known_family)
        hand_over_launcher(argc, argv);
    errno = program_errno;
}

/* On some architectures the start-up code calls no hook. */
__attribute__((destructor)) static void report_unnoticed(void) {
    census missed = {0};
    module_counts counts = count_modules();
    if (!latest.has_known_family && counts.ever_added != atomic_load(&seen_added))
        take_census(counts, &missed);
    for (const symbols *each = missed.found; each < missed.found + missed.count; each++)
        if (family_of(each) > FAMILY_OTHER)
            notice_untraced(
                "%s ran untraced, since it loaded %s where dumpi could not notice. Add that library to "
                "LD_PRELOAD.",
                program_invocation_short_name, each->of.path);
}

/* AddressSanitizer ends a program in which another library comes before its own. This one replaces no
 * allocator. */
EXPORTED const char *__asan_default_options(void);
__attribute__((no_sanitize("address", "undefined"))) const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
