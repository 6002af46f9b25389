/* One piece of work on a thread of its own, beside the caller's. Start from {0}. */
#ifndef DUMPI_PASS_BACKGROUND_H
#define DUMPI_PASS_BACKGROUND_H

#include "lib/words.h"
#include <pthread.h>
#include <stdbool.h>

typedef struct background {
    void (*work)(void *context);
    void *context;
    pthread_t thread;
    bool has_thread;
    words messages;
} background;

/* `work` must not show progress or use the tour but to read. Without `on_thread`, or if the system gives
 * none, background_finish() does the work. */
void background_start(background *job, bool on_thread, void (*work)(void *context), void *context);
/* Returns once the work, if any, is done, and prints its messages only then. */
void background_finish(background *job);

#endif
