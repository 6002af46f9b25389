/* Threads that do tasks ahead of the one that needs the results. */
#ifndef DUMPI_RESOLVE_WORKERS_H
#define DUMPI_RESOLVE_WORKERS_H

#include <stdbool.h>

typedef struct workers workers;

/* Start from {0} and set `run`. */
typedef struct task {
    void (*run)(struct task *self);
    struct task *earlier, *later;
    enum { TASK_IDLE, TASK_QUEUED, TASK_RUNNING } state;
} task;

/* NULL if `count` is 0 or the system gives no thread. The other functions accept that, and then do each task
 * at once. */
workers *workers_start(unsigned count);
/* Lets running tasks end, and drops the others. */
void workers_stop(workers *team);

/* From here until it is awaited, what the task uses belongs to it. */
void workers_submit(workers *team, task *work);
/* Returns once the task is done, and meanwhile does it or others. */
void workers_await(workers *team, task *work);

#endif
