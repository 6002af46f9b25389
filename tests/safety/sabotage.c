/* Preloaded before the tracer, it makes the tracer's own requests to the system go wrong:
 *   SABOTAGE_KILL_AT_WRITE=N   the process is killed halfway through the Nth write
 *   SABOTAGE_DISK_BYTES=N      the disk is full after N bytes
 *   SABOTAGE_MEMORY_AT=N       no memory from the Nth request on
 *   SABOTAGE_NO_SHARED_MAPS=1  the file system cannot be mapped */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define SETTING(name) setting_for_caller(name, __builtin_return_address(0))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

/* 0 unless it is set and the tracer is asking. */
static long setting_for_caller(const char *name, const void *caller) {
    const char *text = getenv(name);
    Dl_info found;
    return text && dladdr(caller, &found) && strstr(found.dli_fname, "libdumpi.so") ? strtol(text, NULL, 10)
                                                                                    : 0;
}

static bool is_refused(long first_refused) {
    static atomic_long requests;
    if (!first_refused || ++requests < first_refused)
        return false;
    errno = ENOMEM;
    return true;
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
    long fatal = SETTING("SABOTAGE_KILL_AT_WRITE");
    if (fatal && ++writes == fatal) {
        syscall(SYS_pwrite64, fd, bytes, length / 2, offset);
        raise(SIGKILL);
    }
    return fits(SETTING("SABOTAGE_DISK_BYTES"), fd, offset + (off64_t)length)
               ? syscall(SYS_pwrite64, fd, bytes, length, offset)
               : -1;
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
