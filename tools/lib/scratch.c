#include "lib/scratch.h"

#include "lib/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

void scratch_open(scratch *file, const char *directory) {
    char *path = memory_printf("%s/.scratch-XXXXXX", directory);
    file->fd = mkostemp(path, O_CLOEXEC);
    atomic_init(&file->error, file->fd < 0 ? errno : 0);
    atomic_init(&file->length, 0);
    if (file->fd >= 0)
        unlink(path);
    free(path);
}

void scratch_close(scratch *file) {
    if (file->fd >= 0)
        close(file->fd);
}

uint64_t scratch_reserve(scratch *file, size_t length) {
    return atomic_fetch_add(&file->length, length);
}

/* How many bytes a read or write that returned `result` has moved. */
static size_t moved(scratch *file, ssize_t result) {
    if (result > 0)
        return (size_t)result;
    if (!result || errno != EINTR)
        atomic_compare_exchange_strong(&file->error, &(int){0}, result ? errno : EIO);
    return 0;
}

bool scratch_write(scratch *file, uint64_t offset, const void *bytes, size_t length) {
    for (size_t done = 0; done < length && !file->error;)
        done +=
            moved(file, pwrite(file->fd, (const char *)bytes + done, length - done, (off_t)(offset + done)));
    return !file->error;
}

bool scratch_read(scratch *file, uint64_t offset, void *bytes, size_t length) {
    for (size_t done = 0; done < length && !file->error;)
        done += moved(file, pread(file->fd, (char *)bytes + done, length - done, (off_t)(offset + done)));
    return !file->error;
}
