#include "convert/file_view.h"

#include "lib/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { USUAL_AHEAD = 128 * 1024 };

bool file_view_open(file_view *file, const char *path) {
    *file = (file_view){.path = path, .ahead = USUAL_AHEAD};
    struct stat about;
    if (stat(path, &about) != 0)
        file->error = errno;
    else if (!S_ISREG(about.st_mode))
        file->error = S_ISDIR(about.st_mode) ? EISDIR : EINVAL;
    else
        file->length = (uint64_t)about.st_size;
    return !file->error;
}

void file_view_close(file_view *file) {
    free(file->bytes);
    file->bytes = NULL;
    file->filled = file->capacity = 0;
}

/* Returns an errno, or 0. */
static int fill(file_view *file, size_t length) {
    int fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), error = fd < 0 ? errno : 0;
    while (!error && file->filled < length) {
        ssize_t got = pread(fd, file->bytes + file->filled, length - file->filled,
                            (off_t)(file->offset + file->filled));
        if (got > 0)
            file->filled += (size_t)got;
        else if (!got || errno != EINTR)
            error = got ? errno : EIO;
    }
    if (fd >= 0)
        close(fd);
    return error;
}

const uint8_t *file_view_load(file_view *file, uint64_t offset, size_t length) {
    if (offset > file->length || length > file->length - offset)
        return NULL;
    size_t ahead = file->length - offset < file->ahead ? (size_t)(file->length - offset) : file->ahead;
    length = length > ahead ? length : ahead;
    if (length >= file->capacity) {
        file->capacity = length + 1;
        file->bytes = memory_resize(file->bytes, file->capacity, 1);
    }
    file->offset = offset;
    file->filled = 0;
    file->error = fill(file, length);
    return file->error ? NULL : file->bytes;
}
