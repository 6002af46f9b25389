#include "pass/parallel.h"

#include "lib/progress.h"
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_JOBS = 256, TURNS_PER_JOB = 8, MOST_FAILURES_KEPT = 32 };
enum { FILES_PER_JOB = 5, FILES_OF_OTHERS = 64, STACK_BYTES = 1 << 20 };

static unsigned chosen_jobs, core_sharers = 1;

typedef struct pool pool;

struct parallel_turn {
    pool *of;
    void *result;
    bool is_over;
    double done;
    parallel_failures failures;
};

struct pool {
    const parallel_plan *plan;
    parallel_turn *turns; /* a ring, for the pieces from `gathered` up to `begun` */
    size_t turn_count, begun, gathered, thread_count;
    double done; /* in pieces */
    pthread_mutex_t lock;
    pthread_cond_t has_news, has_room;
};

unsigned parallel_cores(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > (long)core_sharers ? (unsigned)count / core_sharers : 1;
}

void parallel_share_cores(unsigned processes) {
    core_sharers = processes;
}

void parallel_choose_jobs(unsigned jobs) {
    chosen_jobs = jobs;
}

unsigned parallel_chosen_jobs(void) {
    return chosen_jobs;
}

unsigned parallel_read_jobs(const char *text) {
    unsigned long jobs = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    return jobs < MOST_JOBS ? (unsigned)jobs : MOST_JOBS;
}

unsigned parallel_parse_jobs(const command *self, const char *text) {
    chosen_jobs = text ? parallel_read_jobs(text) : 0;
    if (text && !chosen_jobs)
        command_misused(self, "--jobs takes a positive number, not '%s'", text);
    return chosen_jobs;
}

static void show_progress(const pool *all) {
    progress_update((all->plan->share > 0 ? all->plan->share : 1) * all->done / (double)all->plan->count);
}

void parallel_fail(parallel_turn *turn, const dumpi_error *err) {
    if (turn->failures.kept.count < MOST_FAILURES_KEPT)
        *ARRAY_ADD(turn->failures.kept) = *err;
    else
        turn->failures.further++;
}

parallel_failures parallel_take_failures(parallel_turn *turn) {
    parallel_failures taken = turn->failures;
    turn->failures = (parallel_failures){0};
    return taken;
}

void parallel_report(tour *in, const parallel_failures *failures) {
    for (size_t i = 0; i < failures->kept.count; i++)
        tour_fail(in, &failures->kept.items[i]);
    if (failures->further)
        in->failures += failures->further;
}

static void advance(parallel_turn *turn, double done, bool is_over) {
    pool *all = turn->of;
    pthread_mutex_lock(&all->lock);
    all->done += done - turn->done;
    turn->done = done;
    turn->is_over = is_over;
    if (!all->thread_count)
        show_progress(all);
    pthread_cond_signal(&all->has_news);
    pthread_mutex_unlock(&all->lock);
}

void parallel_progress(parallel_turn *turn, double done) {
    advance(turn, done, false);
}

/* False if there is nothing left to begin. */
static bool work_on_next(pool *all) {
    const parallel_plan *plan = all->plan;
    pthread_mutex_lock(&all->lock);
    while (all->begun < plan->count && all->begun - all->gathered == all->turn_count)
        pthread_cond_wait(&all->has_room, &all->lock);
    size_t index = all->begun;
    all->begun += index < plan->count;
    pthread_mutex_unlock(&all->lock);
    if (index == plan->count)
        return false;
    parallel_turn *turn = &all->turns[index % all->turn_count];
    turn->result = plan->work(plan->context, index, turn);
    advance(turn, 1, true);
    return true;
}

static void *work_until_done(void *all) {
    while (work_on_next(all))
        continue;
    return NULL;
}

static void gather_next(pool *all) {
    const parallel_plan *plan = all->plan;
    size_t index = all->gathered;
    parallel_turn *turn = &all->turns[index % all->turn_count];
    pthread_mutex_lock(&all->lock);
    while (!turn->is_over) {
        pthread_cond_wait(&all->has_news, &all->lock);
        show_progress(all);
    }
    parallel_turn over = *turn;
    *turn = (parallel_turn){.of = all};
    all->gathered++;
    pthread_cond_broadcast(&all->has_room);
    pthread_mutex_unlock(&all->lock);

    parallel_report(plan->in, &over.failures);
    free(over.failures.kept.items);
    plan->gather(plan->context, index, over.result);
}

/* malloc() reserves 64 MiB of addresses or more for each thread, which `ulimit -v` counts. */
static void spare_addresses(void) {
    enum { BYTES_PER_ARENA = 1 << 30 };
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / BYTES_PER_ARENA < MOST_JOBS)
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

bool parallel_start_thread(pthread_t *thread, void *(*work)(void *context), void *context) {
    spare_addresses();
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_BYTES);
    sigset_t before = block_outside_signals();
    bool has_started = pthread_create(thread, &small, work, context) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&small);
    return has_started;
}

/* Where the system refuses threads, fewer or none do the work. */
static void start_threads(pool *all, pthread_t *threads, size_t wanted) {
    pthread_mutex_lock(&all->lock);
    while (all->thread_count < wanted &&
           parallel_start_thread(&threads[all->thread_count], work_until_done, all))
        all->thread_count++;
    pthread_mutex_unlock(&all->lock);
}

static size_t lesser_count(size_t left, size_t right) {
    return left < right ? left : right;
}

static size_t jobs_for(const parallel_plan *plan) {
    size_t jobs = plan->jobs ? plan->jobs : chosen_jobs ? chosen_jobs : parallel_cores();
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < FILES_OF_OTHERS + FILES_PER_JOB * jobs)
        jobs = files.rlim_cur > FILES_OF_OTHERS + FILES_PER_JOB
                   ? (size_t)(files.rlim_cur - FILES_OF_OTHERS) / FILES_PER_JOB
                   : 1;
    return lesser_count(lesser_count(jobs, MOST_JOBS), plan->count);
}

unsigned parallel_threads(void) {
    return (unsigned)jobs_for(&(parallel_plan){.count = MOST_JOBS});
}

static void run_plan(const parallel_plan *plan, bool in_background) {
    size_t jobs = jobs_for(plan);
    pool all = {.plan = plan,
                .turn_count = TURNS_PER_JOB * (jobs + 1),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .has_news = PTHREAD_COND_INITIALIZER,
                .has_room = PTHREAD_COND_INITIALIZER};
    all.turns = memory_zeroed(all.turn_count, sizeof *all.turns);
    for (size_t i = 0; i < all.turn_count; i++)
        all.turns[i].of = &all;
    pthread_t threads[MOST_JOBS] = {0};
    start_threads(&all, threads, jobs > 1 || in_background ? jobs : 0);
    while (all.gathered < plan->count) {
        if (!all.thread_count)
            work_on_next(&all);
        gather_next(&all);
    }
    for (size_t i = 0; i < all.thread_count; i++)
        pthread_join(threads[i], NULL);
    free(all.turns);
}

void parallel_run(const parallel_plan *plan) {
    run_plan(plan, false);
}

void parallel_run_in_background(const parallel_plan *plan) {
    run_plan(plan, true);
}
