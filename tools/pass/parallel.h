/* Does pieces of work, such as one for each rank, on several threads. It gathers the results in order, so
 * that output and messages are the same for any number of threads. task.h lets processes share such work. */
#ifndef DUMPI_PASS_PARALLEL_H
#define DUMPI_PASS_PARALLEL_H

#include "pass/tour.h"
#include <pthread.h>

/* One piece while it is worked on. */
typedef struct parallel_turn parallel_turn;

typedef struct parallel_plan {
    tour *in; /* is told of failures; may be NULL if there are none */
    size_t count;
    unsigned jobs; /* 0 for as many as --jobs says */
    double share;  /* of the command's progress, that all pieces stand for; 0 for all of it */
    void *context;
    /* On any thread. It must not print, or use the tour but to read `run`, `about`, `choice` and `origin_ns`.
     */
    void *(*work)(void *context, size_t index, parallel_turn *turn);
    /* On the caller's thread, by rising index. Only a few results for each job wait for it at a time. */
    void (*gather)(void *context, size_t index, void *result);
} parallel_plan;

void parallel_run(const parallel_plan *plan);
/* The same for a `gather` that may wait long: even one job has a thread of its own. */
void parallel_run_in_background(const parallel_plan *plan);

/* As tour_fail() and progress_update(), from within `work`. `done` is of this piece. */
void parallel_fail(parallel_turn *turn, const dumpi_error *err);
void parallel_progress(parallel_turn *turn, double done);

/* For failures that are to be reported elsewhere. The caller frees `kept.items`. */
typedef struct parallel_failures {
    ARRAY_OF(dumpi_error) kept;
    uint64_t further;
} parallel_failures;

parallel_failures parallel_take_failures(parallel_turn *turn);
void parallel_report(tour *in, const parallel_failures *failures);

/* An entry for a command's list of options. */
#define PARALLEL_OPTION(text)                                                                                \
    { "jobs", 'j', "N", "use N threads; the default is one for each core", &(text) }
/* Chooses the number of jobs for the rest of the process, and returns it: 0, for one on each core, if `text`
 * is NULL. A wrong one ends the process. */
unsigned parallel_parse_jobs(const command *self, const char *text);
/* The number that `text` asks for, or 0 if it is wrong. */
unsigned parallel_read_jobs(const char *text);
void parallel_choose_jobs(unsigned jobs);
unsigned parallel_chosen_jobs(void);
/* How many threads that comes to, within the limit on open files. */
unsigned parallel_threads(void);

/* Starts a thread like those of a plan. False if the system gives none. */
bool parallel_start_thread(pthread_t *thread, void *(*work)(void *context), void *context);

/* How many cores this process may use. */
unsigned parallel_cores(void);
/* Says that this many processes, this one included, run on the same cores. */
void parallel_share_cores(unsigned processes);

#endif
