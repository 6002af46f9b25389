/* libdumpi.so sees the program change how SIGBUS is handled, so that the tracer's handler stays in front and
 * out of sight. Each function hands on to the C library's. */
#include "loader/next.h"
#include "loader/relay.h"

typedef int action_setter(int number, const struct sigaction *action, struct sigaction *old);
typedef sighandler_t handler_setter(int number, sighandler_t handler);
typedef int mask_setter(int how, const sigset_t *mask, sigset_t *old);

/* A program that asks for strict ISO C gets signal() under the longer name. */
#define EACH_FUNCTION(DO) DO(sigaction) DO(signal) DO(__sysv_signal) DO(sigprocmask) DO(pthread_sigmask)
#define DECLARE(name) static any_function *_Atomic next_##name;
EACH_FUNCTION(DECLARE)

/* The first use may be in a signal handler, or in a forked child, where the dynamic linker must not be asked.
 */
__attribute__((constructor)) static void resolve_all(void) {
#define RESOLVE(name) (void)NEXT(name);
    EACH_FUNCTION(RESOLVE)
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
    int result = ((action_setter *)NEXT(sigaction))(number, action, old);
    const tracer *told = number == SIGBUS && result == 0 ? relay_tracer() : NULL;
    if (told && old)
        told->hide_bus_handler(old);
    if (told && action)
        told->renew_bus_handler();
    return result;
}

static sighandler_t set_handler(any_function *next, int number, sighandler_t handler) {
    struct sigaction old = {.sa_handler = ((handler_setter *)next)(number, handler)};
    const tracer *told = number == SIGBUS && old.sa_handler != SIG_ERR ? relay_tracer() : NULL;
    if (told) {
        told->hide_bus_handler(&old);
        told->renew_bus_handler();
    }
    return old.sa_handler;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler) {
    return set_handler(NEXT(signal), number, handler);
}

EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler) {
    return set_handler(NEXT(__sysv_signal), number, handler);
}

static int set_mask(any_function *next, int how, const sigset_t *mask, sigset_t *old) {
    const tracer *told = relay_tracer();
    if (told && mask && how != SIG_UNBLOCK && sigismember(mask, SIGBUS) == 1)
        told->before_blocking_bus();
    return ((mask_setter *)next)(how, mask, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *mask, sigset_t *old) {
    return set_mask(NEXT(sigprocmask), how, mask, old);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *mask, sigset_t *old) {
    return set_mask(NEXT(pthread_sigmask), how, mask, old);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
