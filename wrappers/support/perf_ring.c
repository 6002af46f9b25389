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
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __x86_64__
#include <asm/perf_regs.h>
#include <cpuid.h>
#define UNWINDING_REGISTERS (1 << PERF_REG_X86_BX | 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP)
#else
#define UNWINDING_REGISTERS 0
#endif

/* They hold 0.7 s and 0.27 s of samples. Rings are locked memory, of which a user has the allowance for each
 * CPU before the process's own limit is drawn on. */
enum { SMALL_RING = 16 << 10, RING_WITH_STACKS = 128 << 10, ALLOWANCE = 512 << 10 };

static _Atomic size_t rings_with_stacks;

static const struct perf_event_attr sampling = {.config = PERF_COUNT_SW_TASK_CLOCK,
                                                .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME,
                                                .use_clockid = 1,
                                                .clockid = CLOCK_MONOTONIC};

static bool is_virtual_machine(void) {
#ifdef __x86_64__
    unsigned unused, features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    return features >> 31;
#else
    return false;
#endif
}

/* An interrupt may cost a virtual machine 20 microseconds. Neither is a round number, so as not to keep step
 * with a program's loop. */
int64_t perf_period_ns(void) {
    enum { NATIVE_NS = 1030902, VIRTUAL_NS = 1309017 };
    static _Atomic int64_t chosen_ns;
    if (!PEEK(chosen_ns))
        POKE(chosen_ns, is_virtual_machine() ? VIRTUAL_NS : NATIVE_NS);
    return PEEK(chosen_ns);
}

static int open_event(struct perf_event_attr wanted, pid_t thread) {
    wanted.type = PERF_TYPE_SOFTWARE;
    wanted.size = PERF_ATTR_SIZE_VER3;
    wanted.sample_period = wanted.sample_type ? (uint64_t)perf_period_ns() : 0;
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

/* The kernel says EPERM for the limit on locked memory. */
static bool map_ring(perf_ring *ring, int fd, size_t size) {
    size_t page = (size_t)getpagesize();
    size = size < page ? page : size;
    long start =
        syscall(SYS_mmap, NULL, page + size, (long)(PROT_READ | PROT_WRITE), (long)MAP_SHARED, (long)fd, 0L);
    *ring = (perf_ring){start == -1 ? NULL : (void *)start, page, size, false};
    errno = errno == EPERM ? ENOMEM : errno;
    return ring->page;
}

static bool open_ring(perf_ring *ring, struct perf_event_attr wanted, pid_t thread, size_t size) {
    int fd = open_event(wanted, thread);
    if (fd < 0)
        return false;
    bool is_mapped = map_ring(ring, fd, size);
    close_quietly(fd);
    return is_mapped;
}

/* MPI may need most of the process's limit for the network. */
static bool may_take_stacks(void) {
    struct rlimit locked;
    return UNWINDING_REGISTERS && getrlimit(RLIMIT_MEMLOCK, &locked) == 0 &&
           PEEK(rings_with_stacks) < (ALLOWANCE + locked.rlim_cur / 8) / RING_WITH_STACKS;
}

bool perf_ring_open(perf_ring *ring, pid_t thread) {
    struct perf_event_attr with_stacks = sampling;
    with_stacks.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    with_stacks.sample_regs_user = UNWINDING_REGISTERS;
    with_stacks.sample_stack_user = PERF_STACK_WORDS * sizeof(uint64_t);
    if (!may_take_stacks() || !open_ring(ring, with_stacks, thread, RING_WITH_STACKS))
        return open_ring(ring, sampling, thread, SMALL_RING);
    atomic_fetch_add(&rings_with_stacks, 1);
    return ring->has_stacks = true;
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
static uint64_t next_word(const perf_ring *ring, uint64_t *position) {
    const uint64_t *words = (const void *)((const char *)ring->page + ring->start);
    uint64_t word = words[(*position & (ring->size - 1)) / sizeof word];
    *position += sizeof word;
    return word;
}

static void read_stack(const perf_ring *ring, uint64_t at, perf_sample *out) {
    if (next_word(ring, &at) != PERF_SAMPLE_REGS_ABI_64)
        return;
    out->registers[CFI_BX] = next_word(ring, &at);
    out->registers[CFI_FP] = next_word(ring, &at);
    out->registers[CFI_SP] = next_word(ring, &at);
    if (next_word(ring, &at) != sizeof out->stack)
        return;
    for (size_t i = 0; i < PERF_STACK_WORDS; i++)
        out->stack[i] = next_word(ring, &at);
    out->stack_words = next_word(ring, &at) / sizeof *out->stack;
}

/* False for a kind of record that says nothing about samples. */
static bool read_record(const perf_ring *ring, uint32_t type, uint64_t at, perf_sample *out) {
    uint64_t first = next_word(ring, &at), second = next_word(ring, &at);
    bool is_sample = type == PERF_RECORD_SAMPLE;
    out->address = is_sample ? first : 0;
    out->count = is_sample ? 1 : second;
    out->at_ns = is_sample ? (int64_t)second : 0;
    out->stack_words = 0;
    if (is_sample && ring->has_stacks)
        read_stack(ring, at, out);
    return is_sample || type == PERF_RECORD_LOST;
}

bool perf_ring_take(perf_ring *ring, uint64_t head, perf_sample *out) {
    bool is_found = false;
    uint64_t tail = ring->page->data_tail;
    while (!is_found && tail < head) {
        uint64_t at = tail, word = next_word(ring, &at);
        struct perf_event_header record;
        memcpy(&record, &word, sizeof record);
        is_found = read_record(ring, record.type, at, out);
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
        pages_map_blank(ring->page, ring->start + ring->size);
}

void perf_ring_close(perf_ring *ring) {
    if (ring->page)
        pages_unmap(ring->page, ring->start + ring->size);
    atomic_fetch_sub(&rings_with_stacks, ring->has_stacks);
    *ring = (perf_ring){0};
}
