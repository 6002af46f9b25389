#include "base/file.h"

#include "base/source.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

uint64_t file_size_limit(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY ? limit.rlim_cur
                                                                                   : INT64_MAX;
}

bool file_may_reach(uint64_t size) {
    if (size <= file_size_limit())
        return true;
    errno = EFBIG;
    return false;
}

bool file_write_at(int fd, uint64_t offset, const void *bytes, size_t length) {
    if (length > 0 && !file_may_reach(offset + length))
        return false;
    for (size_t done = 0; done < length;) {
        ssize_t written = pwrite(fd, (const uint8_t *)bytes + done, length - done, (off_t)(offset + done));
        if (written == 0)
            errno = EIO;
        if (written <= 0 && errno != EINTR)
            return false;
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

bool file_allocate(int fd, uint64_t offset, uint64_t length) {
    if (!file_may_reach(offset + length))
        return false;
    do
        errno = posix_fallocate(fd, (off_t)offset, (off_t)length);
    while (errno == EINTR);
    return errno == 0;
}

bool file_copy(int from, int to, uint64_t length) {
    enum { STEP = 256 << 10 };
    source in = {.fd = from, .size = length};
    buffer piece = {0};
    bool copied = true;
    for (uint64_t at = 0; copied && at < length; at += STEP) {
        errno = EIO;
        copied = source_load(&in, at, length - at < STEP ? length - at : STEP, &piece, NULL) == DUMPI_OK &&
                 file_write_at(to, at, piece.bytes, piece.length);
    }
    buffer_free(&piece);
    return copied;
}

bool file_read_line(const char *path, char line[FILE_LINE_SIZE]) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? -1 : read(fd, line, FILE_LINE_SIZE - 1);
    if (fd >= 0)
        close(fd);
    line[length > 0 ? length : 0] = '\0';
    return length > 0;
}
