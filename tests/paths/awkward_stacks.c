/* awkward_stacks CASE [STACKS | PLUGIN PLUGIN]: calls MPI from stacks that are hard to tell apart, and prints
 * how many calls it has made, MPI_Init and MPI_Finalize aside. */
#include "frames.h"

#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#define FRAME static __attribute__((noinline)) void
#define KEEP(memory) __asm__ volatile("" : : "r"(memory) : "memory")

enum { FIBER_STACK = 256 << 10, THREADS = 3 };

static atomic_long calls;
static long stack_count = 4000;
static _Thread_local unsigned seed, frames_left, bits;
static _Thread_local continuation *handler_goes_to;

static unsigned draw(unsigned limit) {
    return (unsigned)rand_r(&seed) % limit;
}

/* A quick wrapper, a general one, and a call that has no classic record. */
FRAME call_mpi(void) {
    int number;
    MPI_Count size;
    unsigned which = draw(3);
    calls++;
    if (which == 0)
        MPI_Type_size(MPI_INT, &number);
    else if (which == 1)
        MPI_Query_thread(&number);
    else
        MPI_Type_size_x(MPI_INT, &size);
    STAY();
}

FRAME jump_to_mpi(void) {
    calls++;
    (void)MPI_Wtime();
}

/* ---- Kinds of frame ---- */

FRAME plain(continuation *next, unsigned size) {
    (void)size;
    next();
    STAY();
}

FRAME plain_twin(continuation *next, unsigned size) {
    KEEP(size);
    next();
    STAY();
}

FRAME tail_call(continuation *next, unsigned size) {
    (void)size;
    next();
}

/* These leave their memory as it was, with the return addresses of earlier calls. */
FRAME with_alloca(continuation *next, unsigned size) {
    KEEP(alloca(size));
    next();
    STAY();
}

FRAME with_array(continuation *next, unsigned size) {
    char array[size + 1];
    KEEP(array);
    next();
    KEEP(array);
}

FRAME realigned(continuation *next, unsigned size) {
    _Alignas(64) char aligned[64];
    KEEP(aligned);
    KEEP(alloca(size));
    next();
    KEEP(aligned);
}

static void handle(int number) {
    (void)number;
    handler_goes_to();
    STAY();
}

FRAME through_signal(continuation *next, unsigned size) {
    handler_goes_to = next;
    raise(size % 32 ? SIGUSR1 : SIGUSR2);
    STAY();
}

static int compare(const void *one, const void *other) {
    (void)other;
    (*(continuation *const *)one)();
    return 0;
}

FRAME through_libc(continuation *next, unsigned size) {
    (void)size;
    lfind(&next, &next, &(size_t){1}, sizeof next, compare);
    STAY();
}

/* Each fiber has a new stack, of which only the top stays where it was. */
FRAME on_fiber(continuation *next, unsigned size) {
    ucontext_t fiber, back;
    char *stack = mmap(NULL, FIBER_STACK, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = FIBER_STACK - size};
    fiber.uc_link = &back;
    makecontext(&fiber, next, 0);
    swapcontext(&back, &fiber);
    munmap(stack, FIBER_STACK);
}

static frame_maker *kinds[16] = {plain,      plain_twin, tail_call,   with_alloca,
                                 with_array, realigned,  through_libc};
static unsigned kind_count = 7;

/* ---- Cases ---- */

static void descend(void) {
    if (frames_left-- > 0)
        kinds[draw(kind_count)](descend, 16 * draw(8));
    else
        (draw(4) ? call_mpi : jump_to_mpi)();
}

/* Shallow stacks often have the same depth, and then differ only in words that lie far apart. */
static void *random_stacks(void *first_seed) {
    seed = *(const unsigned *)first_seed;
    for (int i = 0; i < stack_count; i++) {
        frames_left = draw(i % 50 ? 4 : 12);
        descend();
    }
    return NULL;
}

static void on_threads(void) {
    static const unsigned seeds[THREADS] = {1, 1, 2};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, random_stacks, (void *)&seeds[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void with_signals(void) {
    static char other_stack[FIBER_STACK];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_NODEFER}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_NODEFER | SA_ONSTACK}, NULL);
    kinds[kind_count++] = through_signal;
}

/* Its path has `depth` frames of this function, from one of two places each. */
FRAME recurse(unsigned depth) { // NOLINT(misc-no-recursion)
    if (depth == 1) {
        call_mpi();
        __asm__ volatile("# none");
    } else if (bits >> depth % 32 & 1) {
        recurse(depth - 1);
        __asm__ volatile("# one");
    } else {
        recurse(depth - 1);
        __asm__ volatile("# other");
    }
}

static void with_plugins(char **names) {
    for (int i = 0; i < 6; i++) {
        void *library = dlopen(names[i % 2], RTLD_NOW);
        frame_maker *through;
        *(void **)&through = dlsym(library, "through_plugin");
        for (int k = 0; k < 2; k++) {
            seed = 0;
            through(call_mpi, 0);
        }
        fprintf(stderr, "%p\n", *(void **)&through);
        dlclose(library);
    }
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    call_mpi();
    return MPI_SUCCESS;
}

static int die(MPI_Comm comm, int key, void *value, void *state) {
    (void)comm, (void)key, (void)value, (void)state;
    return raise(SIGKILL);
}

static void from_callback(MPI_Comm_delete_attr_function *callback) {
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, callback, &key, NULL);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
        MPI_Comm_delete_attr(MPI_COMM_WORLD, key);
    }
    calls += 7;
}

static void finish(void) {
    MPI_Finalize();
    printf("%ld\n", (long)calls);
}

int main(int argc, char **argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    atexit(finish);
    const char *name = argv[1];
    if (argc == 3)
        stack_count = strtol(argv[2], NULL, 10);
    if (strcmp(name, "signals") == 0)
        with_signals();
    if (strcmp(name, "fibers") == 0)
        kinds[kind_count++] = on_fiber;
#ifdef __x86_64__
    if (strcmp(name, "registers") == 0) {
        kinds[kind_count++] = from_rbx;
        kinds[kind_count++] = from_r12;
    }
    for (int i = 0; i < 3 && strstr(name, "_tables"); i++)
        (strcmp(name, "no_tables") == 0 ? without_tables : with_wrong_tables)(call_mpi, 0);
#endif
    if (strstr("random signals fibers registers killed", name))
        random_stacks(&(unsigned){7});
    for (unsigned depth = 1; depth <= 400 && strcmp(name, "recursion") == 0; depth++)
        recurse(depth);
    for (bits = 0; bits < 4 * stack_count && strcmp(name, "many") == 0; bits += 4)
        recurse(20);
    if (strcmp(name, "threads") == 0)
        on_threads();
    if (strcmp(name, "plugins") == 0)
        with_plugins(argv + 2);
    if (strcmp(name, "callback") == 0)
        from_callback(on_delete);
    if (strcmp(name, "killed") == 0)
        from_callback(die);
    return 0;
}
