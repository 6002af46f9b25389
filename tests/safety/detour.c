/* safety_detour HOW: leaves or interrupts an MPI call in the way named, and goes on. */
#include <mpi.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

enum {
    LATER_CALLS = 1000,
    JUMPS = 100,
    CALLS_TO_WARM_UP = 50000,
    FIBERS = 4,
    LAPS = 50,
    FIBER_STACK = 1 << 18,
    FEWEST_INTERRUPTIONS = 2000
};

static sigjmp_buf escape;
static volatile sig_atomic_t interruptions;

/* From further down the stack than the call that was left, as if inside it. */
__attribute__((noinline)) static void go_on(void) {
    volatile char depth[8192];
    for (int i = 0; i < LATER_CALLS; i++)
        depth[i] = (char)MPI_Barrier(MPI_COMM_SELF);
    (void)depth;
}

/* Unlike a timer's, this signal finds MPI at a point where it may be called again. */
static void fault_inside_mpi(void (*handler)(int)) {
    int position = 0;
    char packed[64];
    signal(SIGSEGV, handler);
    MPI_Pack(mmap(NULL, 64, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 64, MPI_BYTE, packed, 64,
             &position, MPI_COMM_SELF);
}

static void set_timer(void (*handler)(int), long first_us, long period_us) {
    signal(SIGALRM, handler);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, period_us}, {0, first_us}}, NULL);
}

// NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,readability-non-const-parameter): programs do this
static void jump_from_signal(int number) {
    siglongjmp(escape, number);
}

static void finalize_and_leave(int number) {
    (void)number;
    _exit(MPI_Finalize());
}

static void call_in_handler(int number) {
    (void)number;
    MPI_Wtick();
    interruptions++;
}

static void jump_from_error(MPI_Comm *comm, int *code, ...) {
    (void)comm, (void)code;
    siglongjmp(escape, 1);
}
// NOLINTEND(bugprone-signal-handler,cert-sig30-c,readability-non-const-parameter)

static void wait_for_ever(void) {
    static int value;
    MPI_Request request;
    MPI_Irecv(&value, 1, MPI_INT, 0, 99, MPI_COMM_SELF, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void jump_often(void) {
    static volatile long calls, jumps;
    /* The first flushes allocate memory, and nothing can follow a jump out of malloc(). */
    for (; calls < CALLS_TO_WARM_UP; calls++)
        MPI_Wtime();
    sigsetjmp(escape, 1);
    if (jumps++ < JUMPS)
        for (set_timer(jump_from_signal, 100 + 7 * jumps, 0);; calls++)
            MPI_Wtime();
    printf("%ld\n", calls);
}

static void be_interrupted_often(void) {
    long calls = 0;
    set_timer(call_in_handler, 50, 50);
    for (; interruptions < FEWEST_INTERRUPTIONS; calls++)
        MPI_Wtime();
    set_timer(SIG_IGN, 0, 0);
    printf("%ld %d\n", calls, (int)interruptions);
}

static struct {
    ucontext_t scheduler, contexts[FIBERS];
    int current, ended;
    void (*mishap)(void);
} fibers;

static void yield(void) {
    swapcontext(&fibers.contexts[fibers.current], &fibers.scheduler);
}

static void fail_and_jump(void) {
    if (fibers.current == 0 && !sigsetjmp(escape, 0))
        MPI_Ssend(NULL, 0, MPI_INT, 99, 0, MPI_COMM_WORLD);
}

static int yield_in_callback(MPI_Comm comm, int key, void *value, void *extra) {
    (void)comm, (void)key, (void)value, (void)extra;
    yield();
    return MPI_SUCCESS;
}

/* The fibers' calls end in the order in which they began, so none is inside another. */
static void free_slowly(void) {
    int key;
    MPI_Comm copy;
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, yield_in_callback, &key, NULL);
    MPI_Comm_set_attr(copy, key, NULL);
    MPI_Comm_free(&copy);
}

static void run_fiber(void) {
    for (int lap = 0, tag = fibers.current; lap < LAPS; lap++) {
        MPI_Request requests[2];
        fibers.mishap();
        MPI_Irecv(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[0]);
        yield();
        MPI_Isend(NULL, 0, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    fibers.ended |= 1 << fibers.current;
}

static void run_fibers(void (*mishap)(void)) {
    static char stacks[FIBERS][FIBER_STACK];
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(jump_from_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    fibers.mishap = mishap;
    for (fibers.current = 0; fibers.current < FIBERS; fibers.current++) {
        ucontext_t *context = &fibers.contexts[fibers.current];
        getcontext(context);
        context->uc_stack = (stack_t){.ss_sp = stacks[fibers.current], .ss_size = FIBER_STACK};
        context->uc_link = &fibers.scheduler;
        makecontext(context, run_fiber, 0);
    }
    while (fibers.ended != (1 << FIBERS) - 1)
        for (fibers.current = 0; fibers.current < FIBERS; fibers.current++)
            if (!(fibers.ended >> fibers.current & 1))
                swapcontext(&fibers.scheduler, &fibers.contexts[fibers.current]);
}

static void take_detour(const char *how) {
    if (strcmp(how, "jump") == 0) {
        fault_inside_mpi(jump_from_signal);
    } else if (strcmp(how, "finalize") == 0) {
        fault_inside_mpi(finalize_and_leave);
    } else if (strcmp(how, "jump_waiting") == 0 || strcmp(how, "finalize_waiting") == 0) {
        set_timer(*how == 'j' ? jump_from_signal : finalize_and_leave, 100000, 0);
        wait_for_ever();
    } else if (strcmp(how, "jump_polling") == 0) {
        jump_often();
    } else if (strcmp(how, "finalize_polling") == 0) {
        set_timer(finalize_and_leave, 3000, 0);
        for (;;)
            MPI_Wtime();
    } else if (strcmp(how, "interrupted") == 0) {
        be_interrupted_often();
    } else {
        run_fibers(strcmp(how, "fibers_jump") == 0 ? fail_and_jump : free_slowly);
    }
}

int main(int argc, char **argv) {
    /* MPI's threads inherit this mask. A busy kernel would otherwise run some of the handlers there. */
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    MPI_Init(&argc, &argv);
    sigprocmask(SIG_UNBLOCK, &alarms, NULL);
    if (!sigsetjmp(escape, 1))
        take_detour(argv[1]);
    go_on();
    return MPI_Finalize();
}
