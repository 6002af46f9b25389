/* Parallel work that other processes can share, since all that it needs and gives is serialised.
 *
 * One process, the leader, runs the command, and it alone prints. Any others are workers, which do their
 * share of each task that the leader runs. With no team there is only the leader, and a task runs on its
 * threads. */
#ifndef DUMPI_PASS_TASK_H
#define DUMPI_PASS_TASK_H

#include "lib/serialiser.h"
#include "pass/parallel.h"

/* It must be a constant of the program: that is how workers find it. */
typedef struct task {
    size_t context_size;
    /* Carries what `work` needs to a worker, whose context is zeroed at first. */
    void (*carry)(serialiser *data, void *context);
    /* The same for what only one piece needs. May be NULL. */
    void (*carry_piece)(serialiser *data, void *context, size_t index);
    /* Frees what those two have allocated on a worker. May be NULL. */
    void (*release)(void *context);
    /* As in a parallel_plan; `gather` runs on the leader. What `work` says is held back until the
     * task is over, and each message is then said once. */
    void (*work)(void *context, size_t index, parallel_turn *turn, serialiser *result);
    void (*gather)(void *context, size_t index, serialiser *result);
} task;

/* Does `count` pieces. `in` and `share` are as in a parallel_plan. */
void task_run(const task *kind, void *context, tour *in, size_t count, double share);

/* From within `carry` on a worker: it cannot take part. The leader then says why, and exits. */
__attribute__((format(printf, 1, 2))) void task_refuse(const char *format, ...);

/* ---- Teams ---- */

/* Processes that run the same program file. Only the thread that joined calls these functions. */
typedef struct team {
    unsigned size, own; /* the leader is 0 */
    /* From the leader to all. Like `receive`, it fills an empty serialiser. */
    void (*broadcast)(serialiser *data);
    /* Between the leader and a worker, in order. */
    void (*send)(unsigned to, const serialiser *data);
    void (*receive)(unsigned from, serialiser *data);
} team;

void task_join(const team *processes);
unsigned task_team_size(void);
unsigned task_own_process(void);
/* The process that does the piece with this index. */
unsigned task_process_of(size_t index);

/* A worker's life. It returns when the leader dismisses it. */
void task_serve(void);
/* False if the workers are in the middle of a task, and cannot hear. */
bool task_dismiss_workers(void);

#endif
