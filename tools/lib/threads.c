#include "lib/threads.h"

#include "base/compiler.h"
#include <malloc.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { FILES_PER_THREAD = 5, FILES_OF_OTHERS = 64, STACK_BYTES = 1 << 20 };

static unsigned chosen, core_sharers = 1;

unsigned threads_parse(const char *text) {
    unsigned long count = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    return count < THREADS_MOST ? (unsigned)count : THREADS_MOST;
}

void threads_choose(unsigned count) {
    chosen = count;
}

unsigned threads_chosen(void) {
    return chosen;
}

unsigned threads_count(void) {
    rlim_t count = chosen ? chosen : threads_cores();
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < FILES_OF_OTHERS + FILES_PER_THREAD * count)
        count = files.rlim_cur > FILES_OF_OTHERS + FILES_PER_THREAD
                    ? (files.rlim_cur - FILES_OF_OTHERS) / FILES_PER_THREAD
                    : 1;
    return count < THREADS_MOST ? (unsigned)count : THREADS_MOST;
}

unsigned threads_cores(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > (long)core_sharers ? (unsigned)count / core_sharers : 1;
}

void threads_share_cores(unsigned processes) {
    core_sharers = processes;
}

/* malloc() reserves 64 MiB of addresses or more for each thread, which `ulimit -v` counts. */
static void spare_addresses(void) {
    enum { BYTES_PER_ARENA = 1 << 30 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / BYTES_PER_ARENA < THREADS_MOST)
        mallopt(M_ARENA_MAX, 1 + (int)(limit.rlim_cur / BYTES_PER_ARENA));
}

/* New threads inherit this. The caller's thread then takes those signals, and so says nothing more while the
 * handler removes the files that the others are writing. */
static sigset_t block_outside_signals(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXCPU};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaddset(&blocked, numbers[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    return before;
}

static void *perform(void *context) {
    const thread_job *job = context;
    job->work(job->context);
    return NULL;
}

bool threads_start(thread_job *job, bool on_thread, void (*work)(void *context), void *context) {
    *job = (thread_job){.work = work, .context = context};
    if (!on_thread)
        return false;
    spare_addresses();
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    sigset_t before = block_outside_signals();
    job->has_thread = pthread_create(&job->thread, &small, perform, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&small);
    return job->has_thread;
}

void threads_finish(thread_job *job) {
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    else if (job->work)
        job->work(job->context);
    *job = (thread_job){0};
}
