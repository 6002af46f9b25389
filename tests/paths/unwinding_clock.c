/* Preloaded, it unwinds the whole stack with the system's unwinder at each reading of the wall clock, and
 * logs that in unwound.PID. With `walltime exact` the tracer reads the clock at the start of each call, so a
 * call's time leads to its stack. The lines are "=HASH FRAME..." for a new stack, and "TIME HASH". A frame is
 * FILE+OFFSET, with a ! after one that a signal has interrupted. A last word "." is the thread's start. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 512, LINE_SIZE = 64 * MOST_FRAMES, SEEN_SLOTS = 1 << 18 };

typedef struct frame {
    uintptr_t address; /* 0 for the thread's start */
    bool is_interrupted;
} frame;

typedef struct stack {
    frame frames[MOST_FRAMES];
    size_t count;
    unsigned long long hash;
    char text[LINE_SIZE];
    size_t length, written;
} stack;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *registers, void *context) {
    stack *to = context;
    int is_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(registers, &is_interrupted);
    to->frames[to->count++] = (frame){address, is_interrupted};
    to->hash = (to->hash ^ to->hash >> 29 ^ address ^ (unsigned)is_interrupted) * 0x9e3779b97f4a7c15;
    return address && to->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* After that, the same addresses may be another library's. */
static int hash_unloads(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    ((stack *)context)->hash = module->dlpi_subs * 0xbf58476d1ce4e5b9;
    return 1;
}

static int write_if_holder(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    stack *to = context;
    frame next = to->frames[to->written];
    uintptr_t offset = next.address - module->dlpi_addr;
    for (const ElfW(Phdr) *each = module->dlpi_phdr; each < module->dlpi_phdr + module->dlpi_phnum; each++) {
        if (each->p_type != PT_LOAD || offset - !next.is_interrupted - each->p_vaddr >= each->p_memsz)
            continue;
        const char *name = *module->dlpi_name ? basename(module->dlpi_name) : "program";
        to->length += (size_t)sprintf(to->text + to->length, " %.*s+%zx%s", (int)strcspn(name, "."), name,
                                      (size_t)offset, next.is_interrupted ? "!" : "");
        return 1;
    }
    return 0;
}

static int log_file(void) {
    static _Atomic int fd;
    char name[32];
    if (!fd) {
        snprintf(name, sizeof name, "unwound.%d", getpid());
        fd = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    }
    return fd;
}

static void log_stack(long long time_ns) {
    static _Atomic unsigned long long seen[SEEN_SLOTS];
    static _Thread_local stack now;
    now.count = now.length = now.written = 0;
    dl_iterate_phdr(hash_unloads, &now);
    _Unwind_Backtrace(add_frame, &now);
    if (atomic_exchange(&seen[(now.hash >> 40) % SEEN_SLOTS], now.hash) != now.hash) {
        now.length = (size_t)sprintf(now.text, "=%llx", now.hash);
        while (now.written < now.count && dl_iterate_phdr(write_if_holder, &now))
            now.written++;
        bool is_complete = now.written < now.count && !now.frames[now.written].address;
        now.length += (size_t)sprintf(now.text + now.length, is_complete ? " .\n" : "\n");
    }
    now.length += (size_t)sprintf(now.text + now.length, "%lld %llx\n", time_ns, now.hash);
    if (write(log_file(), now.text, now.length) < 0)
        _exit(3);
}

/* No two readings are the same. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now) {
    static _Atomic long long latest_ns;
    static _Thread_local bool is_inside;
    int result = (int)syscall(SYS_clock_gettime, clock, now), program_errno = errno;
    if (clock != CLOCK_MONOTONIC || is_inside)
        return result;
    long long ns = now->tv_sec * 1000000000LL + now->tv_nsec, before = latest_ns;
    do
        ns = ns > before ? ns : before + 1;
    while (!atomic_compare_exchange_weak(&latest_ns, &before, ns));
    *now = (struct timespec){ns / 1000000000, ns % 1000000000};
    is_inside = true;
    log_stack(ns);
    is_inside = false;
    errno = program_errno;
    return result;
}
