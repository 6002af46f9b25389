#include "recorder/bus_error.h"

#include "base/pages.h"
#include "recorder/gate.h"
#include <errno.h>
#include <sched.h>
#include <unistd.h>

enum { HANDLERS = 8, PAGES_REMEMBERED = 16 };

typedef void handler(int number, siginfo_t *info, void *context);

static _Atomic uintptr_t page_size; /* 0 until faults are expected */
static _Atomic bus_error worst;

/* A program that has found a handler of ours may call it from its own, so each action gets another. */
static struct sigaction displaced[HANDLERS];
static _Atomic unsigned displaced_count;

static PER_THREAD volatile bool is_renewing, is_copying;

bus_error bus_error_seen(void) {
    return atomic_load(&worst);
}

static void report(bus_error kind) {
    for (bus_error known = BUS_ERROR_NONE;
         known < kind && !atomic_compare_exchange_weak(&worst, &known, kind);)
        ;
    gate_renew();
}

static bool owns(const recording *asked, const void *address) {
    for (const mapping *range = asked->mappings; range < asked->mappings + MAPPING_LIMIT; range++)
        if ((uintptr_t)address - (uintptr_t)range->start < range->size)
            return true;
    return false;
}

static const recording *owner_of(const void *address) {
    for (const recording *each = thread_first(); each; each = each->next)
        if (owns(each, address))
            return each;
    return owns(thread_ledger(), address) ? thread_ledger() : NULL;
}

/* If the content is gone, reading it faults again, and that fault supplies zeros. */
static bool make_private(void *page) {
    /* Another thread may have faulted on the same page, and be writing to the new one by now. */
    static void *replaced[PAGES_REMEMBERED];
    static unsigned count;
    for (size_t i = 0; i < PAGES_REMEMBERED; i++)
        if (replaced[i] == page)
            return true;
    replaced[count++ % PAGES_REMEMBERED] = page;
    void *copy = pages_map_blank(NULL, page_size);
    if (!copy) {
        report(BUS_ERROR_LOST);
        return pages_map_blank(page, page_size) == page;
    }
    is_copying = true;
    atomic_signal_fence(memory_order_seq_cst);
    memcpy(copy, page, page_size);
    atomic_signal_fence(memory_order_seq_cst);
    is_copying = false;
    return pages_move(copy, page_size, page);
}

static bool rescue(const recording *owner, const void *address) {
    static atomic_flag lock = ATOMIC_FLAG_INIT;
    void *page = (void *)((uintptr_t)address & -page_size);
    if (is_copying) {
        report(BUS_ERROR_LOST);
        return pages_map_blank(page, page_size) == page;
    }
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &others, NULL);
    while (atomic_flag_test_and_set(&lock))
        sched_yield();
    /* With the stage's status, so that the file never promises calls that it lacks. */
    void *header = owner->mappings[MAPPING_HEADER].start;
    bool rescued = make_private(page) && (!header || make_private(header));
    atomic_flag_clear(&lock);
    report(BUS_ERROR_UNWRITABLE);
    return rescued;
}

static void set_default_action(void) {
    is_renewing = true;
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    is_renewing = false;
}

static void handle(struct sigaction action, siginfo_t *info, void *context) {
    bool is_fault = info && info->si_code > 0 && info->si_code != BUS_MCEERR_AO;
    int program_errno = errno;
    const recording *owner = is_fault ? owner_of(info->si_addr) : NULL;
    bool is_rescued = owner && rescue(owner, info->si_addr);
    errno = program_errno;
    if (is_rescued || (action.sa_handler == SIG_IGN && !is_fault))
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        set_default_action();
        if (!is_fault) /* which happens again by itself */
            raise(SIGBUS);
        return;
    }
    if (action.sa_flags & (int)SA_RESETHAND) {
        set_default_action();
        bus_error_renew();
    }
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(SIGBUS, info, context);
    else
        action.sa_handler(SIGBUS);
}

#define EACH_HANDLER(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7)
#define DEFINE(index)                                                                                        \
    static void handler_##index(int number, siginfo_t *info, void *context) {                                \
        (void)number;                                                                                        \
        handle(displaced[index], info, context);                                                             \
    }
EACH_HANDLER(DEFINE)
#define LIST(index) handler_##index,
static handler *const handlers[HANDLERS] = {EACH_HANDLER(LIST)};

static int index_of(const struct sigaction *action) {
    int index = HANDLERS - 1;
    while (index >= 0 && action->sa_sigaction != handlers[index])
        index--;
    return index;
}

/* An equal action shares its place, since a child of vfork() resets the signal in its parent's memory. */
static unsigned displace(const struct sigaction *action) {
    unsigned index = 0, known = atomic_load(&displaced_count);
    while (
        index < HANDLERS && index < known &&
        (displaced[index].sa_handler != action->sa_handler || displaced[index].sa_flags != action->sa_flags))
        index++;
    if (index == HANDLERS || index == known)
        index = atomic_fetch_add(&displaced_count, 1) % HANDLERS;
    displaced[index] = *action;
    return index;
}

void bus_error_renew(void) {
    if (!atomic_load(&page_size) || is_renewing)
        return;
    is_renewing = true;
    struct sigaction action;
    if (sigaction(SIGBUS, NULL, &action) == 0 && index_of(&action) < 0) {
        bool is_caught = action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
        action.sa_sigaction = handlers[displace(&action)];
        action.sa_flags = SA_SIGINFO | (is_caught ? action.sa_flags & ~(int)SA_RESETHAND : SA_RESTART);
        sigaction(SIGBUS, &action, NULL);
    }
    is_renewing = false;
}

void bus_error_expect(void) {
    atomic_store(&page_size, (uintptr_t)sysconf(_SC_PAGESIZE));
    bus_error_renew();
    bus_error_unblock();
}

void bus_error_hide(struct sigaction *action) {
    int index = is_renewing ? -1 : index_of(action);
    if (index >= 0)
        *action = displaced[index];
}

void bus_error_unblock(void) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGBUS);
    if (atomic_load(&page_size) && this_thread.self)
        pthread_sigmask(SIG_UNBLOCK, &only, NULL);
}
