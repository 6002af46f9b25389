/* mpi_cpu_times [busy|naps]: prints the CPU time that its thread has used just after each of many calls,
 * which are 300 us of work apart. With `busy` a second thread works too, and with `naps` it sleeps before
 * every third call. */
#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 300, WORK_NS = 300000 };

static atomic_bool is_over;

static long long used_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void *spin(void *unused) {
    while (!is_over)
        ;
    return unused;
}

/* Asking for the time would bring the kernel's sum up to date, so it counts instead. */
static void work(long turns) {
    for (volatile long turn = 0; turn < turns; turn++)
        ;
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    pthread_t thread;
    bool is_busy = argc > 1 && *argv[1] == 'b', naps = argc > 1 && !is_busy;
    if (is_busy)
        pthread_create(&thread, NULL, spin, NULL);
    long long start = used_ns();
    work(1000000);
    long turns = (long)(1000000LL * WORK_NS / (used_ns() - start + 1));
    static long long after[CALLS];
    for (int i = 0; i < CALLS; i++) {
        work(turns);
        if (naps && i % 3 == 0)
            nanosleep(&(struct timespec){.tv_nsec = 2 * WORK_NS}, NULL);
        MPI_Wtick();
        after[i] = used_ns();
    }
    for (int i = 0; i < CALLS; i++)
        printf("%lld\n", after[i]);
    is_over = 1;
    if (is_busy)
        pthread_join(thread, NULL);
    return MPI_Finalize();
}
