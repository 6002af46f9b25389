#include "support/unwind.h"

#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

typedef struct walk {
    bool (*visit)(const stack_frame *, void *);
    void *context;
    bool is_complete;
} walk;

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *registers, void *context) {
    walk *on = context;
    int is_interrupted = 0;
    uintptr_t code = _Unwind_GetIPInfo(registers, &is_interrupted);
    /* A thread's first function says that it has no return address. */
    on->is_complete = code == 0;
    return code && on->visit(&(stack_frame){code, _Unwind_GetCFA(registers), is_interrupted != 0},
                             on->context)
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

bool unwind_stack(bool (*visit)(const stack_frame *, void *), void *context) {
    walk on = {visit, context, false};
    _Unwind_Backtrace(take_frame, &on);
    return on.is_complete;
}

#if defined(__x86_64__) && defined(__GLIBC__)
static uintptr_t fiber_start;

/* The fiber never runs. */
static void find_fiber_start(void) {
    static uintptr_t stack[16];
    static ucontext_t fiber = {.uc_stack = {.ss_sp = stack, .ss_size = sizeof stack}};
    makecontext(&fiber, find_fiber_start, 0);
    fiber_start = *(const uintptr_t *)fiber.uc_mcontext.gregs[REG_RSP];
}

uintptr_t unwind_fiber_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_fiber_start);
    return fiber_start;
}
#else
uintptr_t unwind_fiber_start(void) {
    return 0;
}
#endif

static bool is_uninterrupted(const stack_frame *frame, void *found) {
    return !(*(bool *)found = frame->is_interrupted);
}

/* A handler usually runs with its own signal blocked. */
static bool blocks_a_handled_signal(void) {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            (action.sa_handler != SIG_IGN &&
             (action.sa_handler != SIG_DFL || (action.sa_flags & (int)SA_RESETHAND))))
            return true;
    }
    return false;
}

bool unwind_may_be_in_signal_handler(void) {
    bool found = false;
    return !unwind_stack(is_uninterrupted, &found) && (found || blocks_a_handled_signal());
}
