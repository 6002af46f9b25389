#include "lib/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* The leader reads the files of all processes, which may be more than it can keep open. */
enum { MOST_KEPT_OPEN = 128 };

void scratch_open(scratch *file, const char *directory) {
    *file = (scratch){memory_printf("%s/.scratch-XXXXXX", directory), .is_own = true, .stays_open = true,
                      .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

void scratch_open_shared(scratch *file, const char *directory, unsigned owner, bool is_own) {
    *file = (scratch){memory_printf("%s/.scratch-%u", directory, owner),
                      .is_shared = true,
                      .is_own = is_own,
                      .stays_open = is_own || owner < MOST_KEPT_OPEN,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .fd = -1};
}

void scratch_close(scratch *file) {
    if (file->fd >= 0)
        close(file->fd);
    free(file->spare.items);
    free(file->path);
}

static void fail(scratch *file, int error) {
    atomic_compare_exchange_strong(&file->error, &(int){0}, error);
}

static int descriptor_of(scratch *file) {
    pthread_mutex_lock(&file->lock);
    int fd = file->fd;
    if (fd < 0 && !file->error) {
        fd = file->is_shared
                 ? open(file->path, (file->is_own ? O_RDWR | O_CREAT : O_RDONLY) | O_CLOEXEC, 0600)
                 : mkostemp(file->path, O_CLOEXEC);
        if (fd < 0)
            fail(file, errno);
        else if (!file->is_shared)
            unlink(file->path);
        file->fd = file->stays_open ? fd : -1;
    }
    pthread_mutex_unlock(&file->lock);
    return fd;
}

static bool transfer(scratch *file, bool writes, uint64_t offset, char *bytes, size_t length) {
    int fd = descriptor_of(file);
    for (size_t done = 0; done < length && !file->error;) {
        off_t at = (off_t)(offset + done);
        ssize_t more =
            writes ? pwrite(fd, bytes + done, length - done, at) : pread(fd, bytes + done, length - done, at);
        if (more > 0)
            done += (size_t)more;
        else if (!more || errno != EINTR)
            fail(file, more ? errno : EIO);
    }
    if (fd >= 0 && !file->stays_open)
        close(fd);
    return !file->error;
}

bool scratch_write(scratch *file, uint64_t offset, const void *bytes, size_t length) {
    return transfer(file, true, offset, (char *)bytes, length);
}

bool scratch_read(scratch *file, uint64_t offset, void *bytes, size_t length) {
    return transfer(file, false, offset, bytes, length);
}

uint64_t scratch_reserve(scratch *file, size_t length) {
    pthread_mutex_lock(&file->lock);
    bool fits = file->spare.count && file->spare.items[file->spare.count - 1].length >= length;
    uint64_t offset = fits ? file->spare.items[--file->spare.count].offset : file->length;
    file->length += fits ? 0 : length;
    pthread_mutex_unlock(&file->lock);
    return offset;
}

void scratch_give_back(scratch *file, uint64_t offset, size_t length) {
    pthread_mutex_lock(&file->lock);
    if (file->is_own)
        *ARRAY_ADD(file->spare) = (scratch_extent){offset, length};
    pthread_mutex_unlock(&file->lock);
}

/* NFS writes a file back whenever a descriptor of it is closed. */
int scratch_publish(scratch *file) {
    if (file->is_shared && close(dup(descriptor_of(file))) != 0)
        fail(file, errno);
    return file->error;
}
