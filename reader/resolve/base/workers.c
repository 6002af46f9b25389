#include "resolve/base/workers.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { MOST_THREADS = 16, STACK_SIZE = 1 << 20 };

struct workers {
    pthread_mutex_t lock;
    pthread_cond_t has_task, has_result;
    task queue; /* the head of a ring */
    bool is_stopping;
    unsigned count;
    pthread_t threads[MOST_THREADS];
};

static bool has_queued(const workers *team) {
    return team->queue.later != &team->queue;
}

/* With the lock held, before and after. */
static void run_queued(workers *team, task *work) {
    work->earlier->later = work->later;
    work->later->earlier = work->earlier;
    work->state = TASK_RUNNING;
    pthread_mutex_unlock(&team->lock);
    work->run(work);
    pthread_mutex_lock(&team->lock);
    work->state = TASK_IDLE;
    pthread_cond_signal(&team->has_result);
}

static void *work_until_stopped(void *context) {
    workers *team = context;
    pthread_mutex_lock(&team->lock);
    while (!team->is_stopping) {
        if (has_queued(team))
            run_queued(team, team->queue.later);
        else
            pthread_cond_wait(&team->has_task, &team->lock);
    }
    pthread_mutex_unlock(&team->lock);
    return NULL;
}

/* The program's signals stay with its own threads. */
static void create_threads(workers *team, unsigned count) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (team->count < count && team->count < MOST_THREADS &&
           pthread_create(&team->threads[team->count], &attributes, work_until_stopped, team) == 0)
        team->count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

workers *workers_start(unsigned count) {
    workers *team = count ? malloc(sizeof *team) : NULL;
    if (!team)
        return NULL;
    *team = (workers){.lock = PTHREAD_MUTEX_INITIALIZER,
                      .has_task = PTHREAD_COND_INITIALIZER,
                      .has_result = PTHREAD_COND_INITIALIZER,
                      .queue = {.earlier = &team->queue, .later = &team->queue}};
    create_threads(team, count);
    if (team->count)
        return team;
    free(team);
    return NULL;
}

void workers_stop(workers *team) {
    if (!team)
        return;
    pthread_mutex_lock(&team->lock);
    team->is_stopping = true;
    pthread_cond_broadcast(&team->has_task);
    pthread_mutex_unlock(&team->lock);
    for (unsigned i = 0; i < team->count; i++)
        pthread_join(team->threads[i], NULL);
    free(team);
}

void workers_submit(workers *team, task *work) {
    if (!team) {
        work->run(work);
        return;
    }
    pthread_mutex_lock(&team->lock);
    work->state = TASK_QUEUED;
    work->earlier = team->queue.earlier;
    work->later = &team->queue;
    work->earlier->later = team->queue.earlier = work;
    pthread_mutex_unlock(&team->lock);
    pthread_cond_signal(&team->has_task);
}

void workers_await(workers *team, task *work) {
    if (!team)
        return;
    pthread_mutex_lock(&team->lock);
    while (work->state != TASK_IDLE) {
        if (work->state == TASK_QUEUED)
            run_queued(team, work);
        else if (has_queued(team))
            run_queued(team, team->queue.later);
        else
            pthread_cond_wait(&team->has_result, &team->lock);
    }
    pthread_mutex_unlock(&team->lock);
}
