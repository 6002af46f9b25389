/* sampling_program SCENE: computes for known times in functions with known names. The times are each thread's
 * own CPU time, so a busy machine does not change how many samples they are worth. */
#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "spin.h"

SPINNER(relax)
SPINNER(assemble)
SPINNER(early_work)
SPINNER(late_work)
SPINNER(helper_work)
SPINNER(in_callback)
SPINNER(while_paused)
SPINNER(in_child)

static int rank;
static pthread_barrier_t started;

static void require(bool condition, const char *what) {
    if (condition)
        return;
    fprintf(stderr, "sampling_program: %s\n", what);
    exit(1);
}

NAMED static void exchange(void) {
    require(MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS, "MPI_Barrier");
}

// NOLINTNEXTLINE(readability-non-const-parameter): MPI gives the type
static void add_slowly(void *in, void *inout, int *count, MPI_Datatype *type) {
    (void)in, (void)inout, (void)count, (void)type;
    in_callback(30);
}

NAMED static void reduce(void) {
    MPI_Op slow;
    int one = 1, other = 2;
    MPI_Op_create(add_slowly, 1, &slow);
    MPI_Reduce_local(&one, &other, 1, MPI_INT, slow);
    MPI_Op_free(&slow);
}

NAMED static void poll_once(void) {
    int flag;
    require(MPI_Iprobe(0, 7, MPI_COMM_SELF, &flag, MPI_STATUS_IGNORE) == MPI_SUCCESS, "MPI_Iprobe");
}

static void *work_early(void *unused) {
    pthread_barrier_wait(&started);
    early_work(60);
    return unused;
}

static void *work_late(void *unused) {
    late_work(100);
    return unused;
}

NAMED static void *help(void *unused) {
    MPI_Wtime();
    helper_work(40);
    MPI_Wtime();
    return unused;
}

static void run_thread(void *(*work)(void *)) {
    pthread_t thread;
    require(pthread_create(&thread, NULL, work, NULL) == 0 && pthread_join(thread, NULL) == 0, "a thread");
}

/* Rank 1 only waits for rank 0, where MPI spins. */
static void mix(void) {
    for (int step = 0; step < 10; step++) {
        relax(rank == 0 ? 12 : 0);
        exchange();
    }
    if (rank)
        return;
    assemble(50);
    reduce();
    run_thread(work_late);
    run_thread(help);
    MPI_Pcontrol(0);
    while_paused(30);
    MPI_Pcontrol(1);
    assemble(20);
}

/* Nearly all of the time goes to MPI and the tracer. */
static void flood(void) {
    for (long start_ns = own_cpu_ns(); own_cpu_ns() - start_ns < 150000000;)
        for (int i = 0; i < 10000; i++) {
            poll_once();
            if (i % 4 == 0)
                MPI_Barrier(MPI_COMM_SELF);
        }
    relax(50);
    exchange();
}

/* Nearly all of the time goes to the C library, libm and the kernel's clock. */
NAMED static void use_system(void) {
    static char from[1 << 16], to[sizeof from];
    static volatile double angle = 1;
    static volatile size_t size = sizeof from;
    for (long start_ns = own_cpu_ns(); own_cpu_ns() - start_ns < 100000000;)
        for (int i = 0; i < 100; i++) {
            memcpy(to, from, size);
            __asm__ volatile("" : : "r"(to), "r"(from) : "memory");
            for (int k = 0; k < 30; k++) {
                angle = pow(sin(angle) + 2, 1.1);
                clock_gettime(CLOCK_MONOTONIC, &(struct timespec){0});
            }
        }
}

static void use_library(const char *path, const char *name, long ms) {
    void *library = dlopen(path, RTLD_NOW);
    require(library, path);
    void (*spin)(long);
    *(void **)&spin = dlsym(library, name);
    spin(ms);
    dlclose(library);
}

/* Meanwhile the tracer's thread waits for the dynamic linker's lock, and the ring overflows. */
static int hold_up_sampler(struct dl_phdr_info *info, size_t size, void *unused) {
    (void)info, (void)size, (void)unused;
    assemble(450);
    return 1;
}

/* The children have no part in the sampling, and nothing interrupts a sleep. */
static void have_children(void) {
    relax(20);
    pid_t child = fork();
    if (child == 0) {
        in_child(20);
        MPI_Wtime();
        exit(0);
    }
    int status;
    require(waitpid(child, &status, 0) == child && status == 0, "the child failed");
    // NOLINTNEXTLINE(cert-env33-c)
    status = system("! ls -l /proc/$$/fd | grep perf_event && ! grep perf_event /proc/$$/maps");
    require(status == 0, "a program has inherited an event");
    require(nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL) == 0, "a sleep was interrupted");
    for (int fd = 200; fd < 220; fd++)
        dup2(STDIN_FILENO, fd);
    run_thread(work_late);
    relax(20);
}

#if MPI_VERSION >= 4
/* The trace is finished after the session, and goes on when MPI is started again. */
static void use_session(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    assemble(40);
    MPI_Session_finalize(&session);
    while_paused(30);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    relax(40);
    MPI_Session_finalize(&session);
}
#endif

int main(int argc, char **argv) {
    const char *scene = argv[1];
#if MPI_VERSION >= 4
    if (strcmp(scene, "sessions") == 0) {
        use_session();
        return 0;
    }
#endif
    bool is_mix = strcmp(scene, "mix") == 0;
    pthread_t early;
    pthread_barrier_init(&started, NULL, 2);
    if (is_mix)
        pthread_create(&early, NULL, work_early, NULL);
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (is_mix) {
        pthread_barrier_wait(&started);
        pthread_join(early, NULL);
        mix();
    } else if (strcmp(scene, "flood") == 0) {
        assemble(50);
        flood();
    } else if (strcmp(scene, "brief") == 0) {
        relax(20);
    } else if (strcmp(scene, "libraries") == 0) {
        use_system();
        use_library(argv[2], "first_plugin", 150);
        usleep(150000);
        use_library(argv[3], "second_plugin", 150);
        usleep(150000);
        exchange();
        for (int i = 0; i < 50; i++) {
            use_library(argv[2], "first_plugin", 0);
            use_library(argv[3], "second_plugin", 2);
        }
    } else if (strcmp(scene, "children") == 0) {
        have_children();
        dl_iterate_phdr(hold_up_sampler, NULL);
        usleep(150000);
        assemble(50);
    } else if (strcmp(scene, "killed") == 0) {
        relax(350);
        exchange();
        assemble(100);
        usleep(700000);
        raise(SIGKILL);
    }
    MPI_Finalize();
    return 0;
}
