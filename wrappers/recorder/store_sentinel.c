/* Has the kernel note when the process dies, by whatever signal, so that a job that was stuck can be told
 * from one that ran out of time. The kernel marks a robust mutex whose owner ends. This one's word lies in a
 * page of the .live file that is never touched, so that store is a page fault, which sets the file's time. */
#include "recorder/store_private.h"

#include "base/pages.h"
#include <inttypes.h>
#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { TICK_NS = 10000000 };

/* The C library follows the links whenever the program takes such a mutex, so they lie in the next page,
 * which is private. */
static pthread_mutex_t *lock_across(char *page_start) {
    pthread_mutex_t *mutex = (void *)(page_start - offsetof(pthread_mutex_t, __data.__list));
    pthread_mutexattr_t robust;
    bool is_held = pthread_mutexattr_init(&robust) == 0 &&
                   pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST) == 0 &&
                   pthread_mutex_init(mutex, &robust) == 0 && pthread_mutex_lock(mutex) == 0;
    return is_held ? mutex : NULL;
}

/* Tries the kernel's store once. Returns the time that it gives the file, or 0 where it gives none. */
static int64_t try_store(void *page, size_t size, int *word) {
    struct stat after;
    bool has_stored = futimens(store.log.live_fd, (struct timespec[]){{.tv_nsec = UTIME_OMIT}, {0}}) == 0 &&
                      syscall(SYS_futex, word, FUTEX_WAKE_OP, 0, NULL, word,
                              FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 &&
                      syscall(SYS_madvise, page, size, MADV_DONTNEED) == 0 &&
                      fstat(store.log.live_fd, &after) == 0;
    return has_stored ? after.st_mtim.tv_sec * NS_PER_SECOND + after.st_mtim.tv_nsec : 0;
}

/* Only the main thread lasts as long as the process. The pages stay, since its list of mutexes leads to them.
 */
void store_post_sentinel(void) {
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    if (syscall(SYS_gettid) != getpid() || store.log.owner.flags & OWNER_UNMAPPED || !store_is_writable())
        return;
    char *pages = pages_map_blank(NULL, 2 * size);
    pthread_mutex_t *mutex = pages ? lock_across(pages + size) : NULL;
    uint64_t offset;
    if (!mutex || !journal_map(&store.log, BLOCK_MEMORY, pages, size, false, &offset) ||
        store.log.owner.flags & OWNER_UNMAPPED)
        return;
    int64_t before_ns = clock_wall_ns(), file_ns = try_store(pages, size, &mutex->__data.__lock);
    int64_t error_ns = clock_wall_ns() - before_ns + (file_ns % NS_PER_SECOND ? TICK_NS : NS_PER_SECOND);
    char value[80];
    snprintf(value, sizeof value, "%" PRIu64 " %" PRId64 " %" PRId64,
             offset + (uint64_t)((char *)&mutex->__data.__lock - pages), file_ns - before_ns, error_ns);
    if (file_ns)
        (void)journal_fact(&store.log,
                           &(fact){.type = FACT_PROPERTY, .name = PROPERTY_SENTINEL, .value = value});
}
