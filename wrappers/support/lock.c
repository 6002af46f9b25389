#include "support/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Its address tells threads apart. */
static PER_THREAD char own_mark;

bool lock_is_mine(owned_lock *lock) {
    return PEEK(lock->holder) == (uintptr_t)&own_mark;
}

static bool try_taking(owned_lock *lock) {
    uintptr_t self = (uintptr_t)&own_mark, holder = 0;
    return atomic_compare_exchange_strong(&lock->holder, &holder, self) || holder == self;
}

/* The wait is short, since the holder may miss a new waiter, or jump away between releasing and waking. */
void lock_take(owned_lock *lock) {
    if (try_taking(lock))
        return;
    int program_errno = errno;
    atomic_fetch_add(&lock->waiters, 1);
    for (uint32_t turn; turn = atomic_load(&lock->turn), !try_taking(lock);)
        syscall(SYS_futex, &lock->turn, FUTEX_WAIT_PRIVATE, turn, &(struct timespec){.tv_nsec = 1000000},
                NULL, 0);
    atomic_fetch_sub(&lock->waiters, 1);
    errno = program_errno;
}

void lock_release(owned_lock *lock) {
    atomic_store_explicit(&lock->holder, 0, memory_order_release);
    if (!PEEK(lock->waiters))
        return;
    atomic_fetch_add(&lock->turn, 1);
    syscall(SYS_futex, &lock->turn, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
