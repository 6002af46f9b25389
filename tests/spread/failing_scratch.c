/* Preloaded, this makes the process's reads of scratch files fail from read number $FAIL_FROM_READ on. It
 * adds a byte for each such read to the file $SCRATCH_READS. */
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static int is_scratch(int fd) {
    char path[64], target[4096] = "";
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, "/.scratch-");
}

/* With 64-bit offsets, this defines pread64(). */
__attribute__((visibility("default"))) ssize_t pread(int fd, void *buf, size_t nbytes, off_t offset) {
    static atomic_long reads;
    const char *list = getenv("SCRATCH_READS"), *first = getenv("FAIL_FROM_READ");
    if (list && is_scratch(fd)) {
        int list_fd = open(list, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        dprintf(list_fd, ".");
        close(list_fd);
        if (first && ++reads >= strtol(first, NULL, 10)) {
            errno = EIO;
            return -1;
        }
    }
    return preadv(fd, &(struct iovec){buf, nbytes}, 1, offset);
}
