#include "support/context_switch.h"

#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

#ifdef RSEQ_SIG
#include <pthread.h>
#include <stdint.h>
#include <time.h>

/* A sequence of no instructions, which is never restarted. The kernel still checks the word before the place
 * where that would go on. */
static const uint32_t signature[2] = {RSEQ_SIG};
static struct rseq_cs sequence;

static volatile struct rseq *own_area(void) {
    return (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
}

/* Older kernels' headers declare it as a union. */
static volatile uint64_t *own_pointer(void) {
    return (volatile void *)&own_area()->rseq_cs;
}

/* Other users of the pointer set it before each of their own sequences. */
void context_switch_watch(void) {
    *own_pointer() = (uintptr_t)&sequence;
}

AFTER_PAUSE bool context_switch_is_absent(void) {
    return *own_pointer() == (uintptr_t)&sequence && (int32_t)own_area()->cpu_id >= 0;
}

/* Not every kernel clears the pointer of a thread that sleeps in a system call. */
bool context_switch_is_visible(void) {
    sequence = (struct rseq_cs){.start_ip = (uintptr_t)signature, .abort_ip = (uintptr_t)(signature + 1)};
    bool is_visible = __rseq_size > 0 && (int32_t)own_area()->cpu_id >= 0;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    for (int tries = 0; tries < 2 && is_visible; tries++) {
        context_switch_watch();
        nanosleep(&(struct timespec){.tv_nsec = 20000}, NULL);
        is_visible = !context_switch_is_absent();
    }
    pthread_setcancelstate(cancel_state, NULL);
    return is_visible;
}

#else

bool context_switch_is_visible(void) {
    return false;
}

void context_switch_watch(void) {}

bool context_switch_is_absent(void) {
    return false;
}

#endif
