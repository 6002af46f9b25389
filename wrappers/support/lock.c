#include "support/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

bool lock_is_mine(owned_lock *lock) {
    return PEEK(lock->holder) == (uintptr_t)pthread_self();
}

static bool try_taking(owned_lock *lock) {
    uintptr_t self = (uintptr_t)pthread_self(), holder = 0;
    return atomic_compare_exchange_strong(&lock->holder, &holder, self) || holder == self;
}

/* The wait has an end, since the holder may jump away between releasing and waking. */
void lock_take(owned_lock *lock) {
    if (try_taking(lock))
        return;
    int program_errno = errno;
    atomic_fetch_add(&lock->waiters, 1);
    for (uint32_t turn; turn = atomic_load(&lock->turn), !try_taking(lock);)
        syscall(SYS_futex, &lock->turn, FUTEX_WAIT_PRIVATE, turn, &(struct timespec){.tv_sec = 1}, NULL, 0);
    atomic_fetch_sub(&lock->waiters, 1);
    errno = program_errno;
}

void lock_release(owned_lock *lock) {
    atomic_store(&lock->holder, 0);
    if (!atomic_load(&lock->waiters))
        return;
    atomic_fetch_add(&lock->turn, 1);
    syscall(SYS_futex, &lock->turn, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}
