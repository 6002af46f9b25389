/* The kernel's perf events of one thread, in the ring that the kernel writes them to. The mapping alone keeps
 * an event alive, so sampling holds no descriptor, and neither a forked child nor a new program has any of
 * it. Nothing here uses the heap. */
#ifndef DUMPI_SUPPORT_PERF_RING_H
#define DUMPI_SUPPORT_PERF_RING_H

#include "support/cfi.h"
#include <sys/types.h>

typedef struct perf_ring {
    struct perf_event_mmap_page *page; /* NULL if it is not open */
    size_t start, size;                /* of the records */
    bool has_stacks;
} perf_ring;

/* Enough for the frames of most functions of the C and mathematical libraries. */
enum { PERF_STACK_WORDS = 55 };

typedef struct perf_sample {
    uint64_t address; /* 0 for samples that found the ring full */
    uint64_t count;
    int64_t at_ns; /* on CLOCK_MONOTONIC */
    uint64_t registers[CFI_SP + 1];
    size_t stack_words; /* 0 if neither those nor the stack are known */
    uint64_t stack[PERF_STACK_WORDS];
} perf_sample;

/* How long a thread runs from one sample to the next. */
int64_t perf_period_ns(void);

/* Whether this thread can be sampled; if not, errno says why. A seccomp filter that would kill the process
 * for asking gives EPERM. */
bool perf_is_allowed(void);

/* For the errno of any function here: the cause, and its cure. */
const char *perf_failure_text(int cause);

/* Samples in user space, with the top of the stack unless locked memory is short. False with errno set. */
bool perf_ring_open(perf_ring *ring, pid_t thread);
/* Returns a descriptor, or -1, that polls as readable whenever the calling thread makes or ends a thread. */
int perf_ring_open_births(perf_ring *ring);
/* Tells an event's descriptor from any other; 0 if it is none. */
uint64_t perf_event_id(int fd);

/* How many bytes the kernel has written. It stays readable after perf_ring_stop(), but not in a child. */
const volatile uint64_t *perf_ring_watch(const perf_ring *ring);
uint64_t perf_ring_head(const perf_ring *ring);
/* Takes the next sample that was written before `head`. */
bool perf_ring_take(perf_ring *ring, uint64_t head, perf_sample *out);
/* Drops all that is in it. Returns whether there was anything. */
bool perf_ring_empty(perf_ring *ring);

/* Ends the event, and leaves zeros in the ring's place. */
void perf_ring_stop(perf_ring *ring);
void perf_ring_close(perf_ring *ring);

#endif
