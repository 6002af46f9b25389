#include "simulate/flatten/block_store.h"

#include "lib/message.h"
#include "pass/task.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 16, ALL_TAILS = 32 << 20 };
/* The leader reads the stores of all processes, which may be more than it can keep open. */
enum { MOST_KEPT_OPEN = 128 };

void block_store_init(block_store *store, const char *directory, unsigned owner, size_t log_count) {
    size_t size = LARGEST_BLOCK;
    while (size > SMALLEST_BLOCK && size * log_count > ALL_TAILS)
        size /= 2;
    *store =
        (block_store){memory_copy_text(directory), owner, size, .lock = PTHREAD_MUTEX_INITIALIZER, .fd = -1};
}

void block_store_free(block_store *store) {
    if (store->fd >= 0)
        close(store->fd);
    free(store->spare.items);
    free(store->directory);
}

void block_store_say_failure(const block_store *store, int error) {
    message_say("cannot keep a temporary file in %s: %s", store->directory, strerror(error));
}

static bool is_own(const block_store *store) {
    return store->owner == task_own_process();
}

static int open_file(const block_store *store) {
    bool is_shared = task_team_size() > 1;
    char *path = is_shared ? memory_printf("%s/.dumpi-steps-%u", store->directory, store->owner)
                           : memory_printf("%s/.dumpi-steps-XXXXXX", store->directory);
    int fd = !is_shared ? mkostemp(path, O_CLOEXEC)
                        : open(path, (is_own(store) ? O_RDWR | O_CREAT : O_RDONLY) | O_CLOEXEC, 0600);
    int cause = errno;
    if (fd >= 0 && !is_shared)
        unlink(path);
    free(path);
    errno = cause;
    return fd;
}

uint32_t block_store_take(block_store *store) {
    pthread_mutex_lock(&store->lock);
    if (store->fd < 0 && !store->error && (store->fd = open_file(store)) < 0)
        store->error = errno;
    uint32_t block = store->spare.count ? store->spare.items[--store->spare.count] : store->block_count++;
    pthread_mutex_unlock(&store->lock);
    return block;
}

/* Returns an errno, or 0. */
static int transfer(int fd, bool writes, uint64_t offset, uint8_t *bytes, size_t length) {
    for (size_t done = 0; done < length;) {
        off_t at = (off_t)(offset + done);
        ssize_t more =
            writes ? pwrite(fd, bytes + done, length - done, at) : pread(fd, bytes + done, length - done, at);
        if (more == 0 || (more < 0 && errno != EINTR))
            return more ? errno : EIO;
        done += more > 0 ? (size_t)more : 0;
    }
    return 0;
}

void block_store_write(block_store *store, uint32_t block, size_t within, const uint8_t *bytes,
                       size_t length) {
    int error = store->error ? 0
                             : transfer(store->fd, true, (uint64_t)block * store->block_size + within,
                                        (uint8_t *)bytes, length);
    if (error)
        store->error = error;
}

/* NFS writes a file back whenever a descriptor of it is closed. */
int block_store_publish(block_store *store) {
    pthread_mutex_lock(&store->lock);
    int fd = task_team_size() > 1 && !store->error ? store->fd : -1;
    pthread_mutex_unlock(&store->lock);
    int twin = fd < 0 ? -1 : dup(fd);
    if (fd >= 0 && (twin < 0 || close(twin) != 0))
        store->error = errno;
    return store->error;
}

void block_store_read(block_store *store, uint32_t block, uint8_t *bytes) {
    bool stays_open = store->owner < MOST_KEPT_OPEN;
    pthread_mutex_lock(&store->lock);
    int fd = store->fd >= 0 ? store->fd : open_file(store), error = errno;
    if (stays_open && store->fd < 0)
        store->fd = fd;
    pthread_mutex_unlock(&store->lock);
    if (fd >= 0)
        error = transfer(fd, false, (uint64_t)block * store->block_size, bytes, store->block_size);
    if (error) {
        message_hold(NULL);
        block_store_say_failure(store, error);
        exit(STATUS_FAILURE);
    }
    if (!stays_open)
        close(fd);
    pthread_mutex_lock(&store->lock);
    if (is_own(store))
        *ARRAY_ADD(store->spare) = block;
    pthread_mutex_unlock(&store->lock);
}
