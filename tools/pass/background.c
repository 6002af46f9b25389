#include "pass/background.h"

#include "lib/message.h"
#include "pass/parallel.h"

static void *work_quietly(void *context) {
    background *job = context;
    message_hold(&job->messages);
    job->work(job->context);
    message_hold(NULL);
    return NULL;
}

void background_start(background *job, bool on_thread, void (*work)(void *context), void *context) {
    *job = (background){.work = work, .context = context};
    job->has_thread = on_thread && parallel_start_thread(&job->thread, work_quietly, job);
}

void background_finish(background *job) {
    if (job->has_thread)
        pthread_join(job->thread, NULL);
    else if (job->work)
        job->work(job->context);
    for (size_t i = 0; i < job->messages.count; i++)
        message_say("%s", job->messages.items[i]);
    words_free(&job->messages);
    *job = (background){0};
}
