/* How many threads a command uses, and starting them. */
#ifndef DUMPI_LIB_THREADS_H
#define DUMPI_LIB_THREADS_H

#include <pthread.h>
#include <stdbool.h>

enum { THREADS_MOST = 256 };

/* The number that a value of --jobs asks for, or 0 if it is wrong. */
unsigned threads_parse(const char *text);
/* For the rest of the process. 0, as at first, is one for each core. */
void threads_choose(unsigned count);
unsigned threads_chosen(void);
/* How many that comes to, within the limit on open files. */
unsigned threads_count(void);

/* How many cores this process may use. */
unsigned threads_cores(void);
/* Says that this many processes, this one included, run on the same cores. */
void threads_share_cores(unsigned processes);

/* One function on a thread of its own. Start from {0}. */
typedef struct thread_job {
    void (*work)(void *context);
    void *context;
    pthread_t thread;
    bool has_thread;
} thread_job;

/* Returns whether it has a thread. Without `on_thread`, or if the system gives none, threads_finish() does
 * the work. */
bool threads_start(thread_job *job, bool on_thread, void (*work)(void *context), void *context);
/* Returns once the work, if any, is done. */
void threads_finish(thread_job *job);

#endif
