/* Preloaded before the tracer, it makes the tracer's own requests to the system go wrong:
 *   SABOTAGE_KILL_AT_WRITE=N   the process is killed halfway through the Nth write
 *   SABOTAGE_DISK_BYTES=N      the disk is full after N bytes
 *   SABOTAGE_MEMORY_AT=N       no memory from the Nth request on
 *   SABOTAGE_NO_SHARED_MAPS=1  the file system cannot be mapped
 *   SABOTAGE_READ_ONLY_AT=N    from the Nth write on, a store to a shared map raises SIGBUS
 *   SABOTAGE_SYNC=1            fdatasync() reports a quota
 *   SABOTAGE_CLOSE=1           so does close(), of a file that has been written to
 *   SABOTAGE_NO_LOCKS=1        the file system has no locks
 *   SABOTAGE_WRITE_SECONDS=N   each write takes so long by the clock of mpi/fake_clock.c
 *   SABOTAGE_COUNT=1           nothing goes wrong; it prints the number of locks and fstat calls */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define SETTING(name) setting_for_caller(name, __builtin_return_address(0))

__attribute__((weak, visibility("default"))) void fake_clock_advance(long long wall, long long cpu);
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

/* 0 unless it is set and the tracer is asking. */
static long setting_for_caller(const char *name, const void *caller) {
    const char *text = getenv(name);
    Dl_info found;
    return text && dladdr(caller, &found) && strstr(found.dli_fname, "libdumpi-tracer.so")
               ? strtol(text, NULL, 10)
               : 0;
}

static bool is_refused(long first_refused) {
    static atomic_long requests;
    if (!first_refused || ++requests < first_refused)
        return false;
    errno = ENOMEM;
    return true;
}

static atomic_long inquiries;
static atomic_bool are_maps_protected;

__attribute__((destructor)) static void print_inquiries(void) {
    if (inquiries)
        printf("%ld\n", (long)inquiries);
}

/* No file system at hand refuses a store and allows a load. So the pages are protected, and the tracer's
 * handler is told that the fault was a bus error. */
static void pass_on_as_bus_error(int number, siginfo_t *info, void *context) {
    (void)number;
    while (!are_maps_protected) /* or a page that the tracer has replaced would be protected too */
        ;
    struct sigaction action;
    int (*real)(int, const struct sigaction *, struct sigaction *);
    *(void **)&real = dlsym(dlopen("libc.so.6", RTLD_LAZY), "sigaction");
    real(SIGBUS, NULL, &action);
    char *page = (char *)((uintptr_t)info->si_addr & -(uintptr_t)getpagesize());
    action.sa_sigaction(SIGBUS, &(siginfo_t){.si_signo = SIGBUS, .si_code = BUS_ADRERR, .si_addr = page},
                        context);
}

static void protect_shared_maps(void) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = pass_on_as_bus_error, .sa_flags = SA_SIGINFO},
              NULL);
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[1024], *rest; maps && fgets(line, sizeof line, maps);) {
        uintptr_t start = strtoul(line, &rest, 16), end = strtoul(rest + 1, NULL, 16);
        if (strstr(line, ".live"))
            mprotect((void *)start, end - start, PROT_READ);
    }
    if (maps)
        fclose(maps);
    are_maps_protected = true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED void *malloc(size_t size) {
    return is_refused(SETTING("SABOTAGE_MEMORY_AT")) ? NULL : __libc_malloc(size);
}

EXPORTED void *calloc(size_t count, size_t size) {
    return is_refused(SETTING("SABOTAGE_MEMORY_AT")) ? NULL : __libc_calloc(count, size);
}

EXPORTED void *realloc(void *memory, size_t size) {
    return is_refused(SETTING("SABOTAGE_MEMORY_AT")) ? NULL : __libc_realloc(memory, size);
}

EXPORTED void *mmap64(void *address, size_t size, int protection, int flags, int fd, off64_t offset) {
    if ((flags & MAP_SHARED) && SETTING("SABOTAGE_NO_SHARED_MAPS")) {
        errno = ENODEV;
        return MAP_FAILED;
    }
    return is_refused(SETTING("SABOTAGE_MEMORY_AT"))
               ? MAP_FAILED
               : (void *)syscall(SYS_mmap, address, size, protection, flags, fd, offset);
}

/* Charges for what a file grows by. Space that it has been given stays usable, as on a real disk. */
static bool fits(long capacity, int fd, off64_t end) {
    static off64_t given[1024], used;
    off64_t *own = &given[fd % 1024];
    if (!capacity || end <= *own)
        return true;
    if (used + end - *own > capacity) {
        errno = ENOSPC;
        return false;
    }
    used += end - *own;
    *own = end;
    return true;
}

EXPORTED ssize_t pwrite64(int fd, const void *bytes, size_t length, off64_t offset) {
    static atomic_long writes;
    long fatal = SETTING("SABOTAGE_KILL_AT_WRITE"), last = SETTING("SABOTAGE_READ_ONLY_AT");
    if (fake_clock_advance)
        fake_clock_advance(SETTING("SABOTAGE_WRITE_SECONDS"), 0);
    if (last && ++writes == last)
        protect_shared_maps();
    if (fatal && ++writes == fatal) {
        syscall(SYS_pwrite64, fd, bytes, length / 2, offset);
        raise(SIGKILL);
    }
    return fits(SETTING("SABOTAGE_DISK_BYTES"), fd, offset + (off64_t)length)
               ? syscall(SYS_pwrite64, fd, bytes, length, offset)
               : -1;
}

static int fail_with(int cause) {
    errno = cause;
    return -1;
}

EXPORTED int fdatasync(int fd) {
    return SETTING("SABOTAGE_SYNC") ? fail_with(EDQUOT) : (int)syscall(SYS_fdatasync, fd);
}

EXPORTED int close(int fd) {
    struct stat about;
    bool fails = SETTING("SABOTAGE_CLOSE") && syscall(SYS_fstat, fd, &about) == 0 && about.st_size > 100000;
    int result = (int)syscall(SYS_close, fd);
    return fails ? fail_with(EDQUOT) : result;
}

EXPORTED int fstat64(int fd, struct stat64 *about) {
    inquiries += SETTING("SABOTAGE_COUNT");
    return (int)syscall(SYS_fstat, fd, about);
}

EXPORTED int fcntl64(int fd, int command, ...) {
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    bool is_lock = command == F_SETLK || command == F_OFD_GETLK;
    inquiries += is_lock && SETTING("SABOTAGE_COUNT");
    return is_lock && SETTING("SABOTAGE_NO_LOCKS") ? fail_with(ENOSYS)
                                                   : (int)syscall(SYS_fcntl, fd, command, argument);
}

EXPORTED int fallocate64(int fd, int mode, off64_t offset, off64_t length) {
    return fits(SETTING("SABOTAGE_DISK_BYTES"), fd, offset + length)
               ? (int)syscall(SYS_fallocate, fd, mode, offset, length)
               : -1;
}

EXPORTED int posix_fallocate64(int fd, off64_t offset, off64_t length) {
    if (!fits(SETTING("SABOTAGE_DISK_BYTES"), fd, offset + length))
        return ENOSPC;
    int (*real)(int, off64_t, off64_t) =
        (int (*)(int, off64_t, off64_t))(uintptr_t)dlsym(RTLD_NEXT, "posix_fallocate64");
    return real(fd, offset, length);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
