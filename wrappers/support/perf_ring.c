#include "support/perf_ring.h"

#include "base/file.h"
#include "base/pages.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* 0.7 s of samples. It is locked memory, of which a user has 516 KiB for each CPU before any limit applies.
 */
enum { RING_SIZE = 16 << 10 };

static const struct perf_event_attr sampling = {.config = PERF_COUNT_SW_TASK_CLOCK,
                                                .sample_period = PERF_PERIOD_NS,
                                                .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                                .use_clockid = 1,
                                                .clockid = CLOCK_MONOTONIC};

static int open_event(struct perf_event_attr wanted, pid_t thread) {
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.size = PERF_ATTR_SIZE_VER3;
    wanted.exclude_kernel = wanted.exclude_hv = 1;
    return (int)syscall(SYS_perf_event_open, &wanted, (long)thread, -1L, -1L, PERF_FLAG_FD_CLOEXEC);
}

static void close_quietly(int fd) {
    int cause = errno;
    syscall(SYS_close, (long)fd);
    errno = cause;
}

/* A child tries first. It has no signal at its end, so the program's own wait() never sees it. */
static bool filter_spares_caller(void) {
    sigset_t all, own;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &own);
    long child = syscall(SYS_clone, 0L, 0L, 0L, 0L, 0L);
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L);
        open_event(sampling, 0);
        syscall(SYS_exit_group, 0L);
    }
    int status = 0;
    bool has_ended = child > 0 && syscall(SYS_wait4, child, &status, (long)__WALL, NULL) == child;
    pthread_sigmask(SIG_SETMASK, &own, NULL);
    return has_ended && WIFEXITED(status);
}

bool perf_is_allowed(void) {
    if (prctl(PR_GET_SECCOMP, 0L, 0L, 0L, 0L) == SECCOMP_MODE_FILTER && !filter_spares_caller()) {
        errno = EPERM;
        return false;
    }
    int fd = open_event(sampling, 0);
    if (fd >= 0)
        close_quietly(fd);
    return fd >= 0;
}

const char *perf_failure_text(int cause) {
    char level[FILE_LINE_SIZE];
    bool is_refused = cause == EPERM || cause == EACCES;
    if (is_refused && file_read_line("/proc/sys/kernel/perf_event_paranoid", level) &&
        strtol(level, NULL, 10) > 2)
        return "the kernel allows no perf events; ask for 'sysctl kernel.perf_event_paranoid=2'";
    if (is_refused)
        return "a seccomp filter or security policy forbids perf_event_open; allow that call, as with "
               "'docker run --cap-add PERFMON'";
    if (cause == ENOMEM)
        return "memory that may be locked has run out; raise 'ulimit -l' or kernel.perf_event_mlock_kb";
    if (cause == EMFILE || cause == ENFILE)
        return "no file descriptor is free; raise 'ulimit -n'";
    if (cause == EAGAIN)
        return "no further thread may be started; raise 'ulimit -u'";
    return "this kernel or sandbox has no perf events; use Linux 4.1 or later with CONFIG_PERF_EVENTS, and "
           "allow "
           "perf_event_open";
}

static size_t page_size(void) {
    return (size_t)getpagesize();
}

/* The kernel says EPERM for the limit on locked memory. */
static bool map_ring(perf_ring *ring, int fd, size_t size) {
    size = size < page_size() ? page_size() : size;
    long start = syscall(SYS_mmap, NULL, page_size() + size, (long)(PROT_READ | PROT_WRITE), (long)MAP_SHARED,
                         (long)fd, 0L);
    *ring = (perf_ring){start == -1 ? NULL : (void *)start, size};
    errno = errno == EPERM ? ENOMEM : errno;
    return ring->page;
}

bool perf_ring_open(perf_ring *ring, pid_t thread) {
    int fd = open_event(sampling, thread);
    if (fd < 0)
        return false;
    bool is_mapped = map_ring(ring, fd, RING_SIZE);
    close_quietly(fd);
    return is_mapped;
}

int perf_ring_open_births(perf_ring *ring) {
    int fd = open_event(
        (struct perf_event_attr){
            .config = PERF_COUNT_SW_DUMMY, .task = 1, .watermark = 1, .wakeup_watermark = 1},
        0);
    if (fd < 0 || map_ring(ring, fd, 0))
        return fd;
    close_quietly(fd);
    return -1;
}

uint64_t perf_event_id(int fd) {
    uint64_t id = 0;
    return ioctl(fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

const volatile uint64_t *perf_ring_watch(const perf_ring *ring) {
    return (const volatile void *)&ring->page->data_head;
}

uint64_t perf_ring_head(const perf_ring *ring) {
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

/* Records consist of whole words, and may wrap around between any two. */
static const void *word_at(const perf_ring *ring, uint64_t position) {
    return (const char *)ring->page + page_size() + position % ring->size;
}

bool perf_ring_take(perf_ring *ring, uint64_t head, perf_sample *out) {
    bool is_found = false;
    uint64_t tail = ring->page->data_tail;
    while (!is_found && tail < head) {
        struct perf_event_header record = *(const struct perf_event_header *)word_at(ring, tail);
        uint64_t first = *(const uint64_t *)word_at(ring, tail + sizeof record),
                 second = *(const uint64_t *)word_at(ring, tail + sizeof record + sizeof first);
        if (record.type == PERF_RECORD_SAMPLE)
            *out = (perf_sample){first, 1, (int64_t)second};
        else if (record.type == PERF_RECORD_LOST)
            *out = (perf_sample){.count = second};
        is_found = record.type == PERF_RECORD_SAMPLE || record.type == PERF_RECORD_LOST;
        tail = record.size ? tail + record.size : head;
    }
    __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
    return is_found;
}

bool perf_ring_empty(perf_ring *ring) {
    uint64_t head = perf_ring_head(ring);
    return __atomic_exchange_n(&ring->page->data_tail, head, __ATOMIC_RELEASE) != head;
}

void perf_ring_stop(perf_ring *ring) {
    if (ring->page)
        pages_map_blank(ring->page, page_size() + ring->size);
}

void perf_ring_close(perf_ring *ring) {
    if (ring->page)
        pages_unmap(ring->page, page_size() + ring->size);
    ring->page = NULL;
}
