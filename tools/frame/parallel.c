#include "frame/parallel.h"

#include "frame/progress.h"
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

/* A job holds up to two files open, and the usual limit is 1,024. */
enum { MOST_JOBS = 256, TURNS_PER_JOB = 8, MOST_FAILURES_KEPT = 32 };

typedef struct crew crew;

struct parallel_turn {
    crew *of;
    void *result;
    bool is_over;
    double done;
    ARRAY_OF(dumpi_error) failures;
    uint64_t further_failures;
};

struct crew {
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
    return count > 0 ? (unsigned)count : 1;
}

unsigned parallel_parse_jobs(const command *self, const char *text) {
    if (!text)
        return 0;
    unsigned long jobs = text[strspn(text, "0123456789")] ? 0 : strtoul(text, NULL, 10);
    if (!jobs)
        command_misused(self, "--jobs takes a positive number, not '%s'", text);
    return jobs < MOST_JOBS ? (unsigned)jobs : MOST_JOBS;
}

static void show_progress(const crew *all) {
    progress_update((all->plan->share > 0 ? all->plan->share : 1) * all->done / (double)all->plan->count);
}

void parallel_fail(parallel_turn *turn, const dumpi_error *err) {
    if (turn->failures.count < MOST_FAILURES_KEPT)
        *ARRAY_ADD(turn->failures) = *err;
    else
        turn->further_failures++;
}

static void advance(parallel_turn *turn, double done, bool is_over) {
    crew *all = turn->of;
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
static bool work_on_next(crew *all) {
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

static void gather_next(crew *all) {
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

    for (size_t i = 0; i < over.failures.count; i++)
        tour_fail(plan->in, &over.failures.items[i]);
    plan->in->failures += over.further_failures;
    free(over.failures.items);
    plan->gather(plan->context, index, over.result);
}

/* Where the system refuses threads, fewer or none do the work. */
static void hire(crew *all, pthread_t *threads, size_t wanted) {
    pthread_mutex_lock(&all->lock);
    while (all->thread_count < wanted &&
           pthread_create(&threads[all->thread_count], NULL, work_until_done, all) == 0)
        all->thread_count++;
    pthread_mutex_unlock(&all->lock);
}

void parallel_run(const parallel_plan *plan) {
    size_t jobs = plan->jobs ? plan->jobs : parallel_cores();
    jobs = jobs < MOST_JOBS ? jobs : MOST_JOBS;
    jobs = jobs < plan->count ? jobs : plan->count;
    crew all = {.plan = plan,
                .turn_count = TURNS_PER_JOB * (jobs + 1),
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .has_news = PTHREAD_COND_INITIALIZER,
                .has_room = PTHREAD_COND_INITIALIZER};
    all.turns = memory_zeroed(all.turn_count, sizeof *all.turns);
    for (size_t i = 0; i < all.turn_count; i++)
        all.turns[i].of = &all;
    pthread_t threads[MOST_JOBS] = {0};
    hire(&all, threads, jobs > 1 ? jobs : 0);
    while (all.gathered < plan->count) {
        if (!all.thread_count)
            work_on_next(&all);
        gather_next(&all);
    }
    for (size_t i = 0; i < all.thread_count; i++)
        pthread_join(threads[i], NULL);
    free(all.turns);
}
