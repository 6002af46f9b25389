#include "import/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static int map(mapping *file, int fd) {
    struct stat about;
    if (fstat(fd, &about) != 0)
        return errno;
    if (!S_ISREG(about.st_mode))
        return S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
    if (!about.st_size)
        return 0;
    void *bytes = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    if (bytes == MAP_FAILED)
        return errno;
    madvise(bytes, (size_t)about.st_size, MADV_SEQUENTIAL);
    *file = (mapping){bytes, (size_t)about.st_size};
    return 0;
}

bool mapping_open(mapping *file, const char *path) {
    *file = (mapping){(const uint8_t *)"", 0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    int error = map(file, fd);
    close(fd);
    errno = error;
    return !error;
}

void mapping_close(mapping *file) {
    if (file->length)
        munmap((void *)file->bytes, file->length);
    *file = (mapping){0};
}
