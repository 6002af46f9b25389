/* Puts the waits that an eager stream gives back into the order of time, which blaming needs. They are sorted
 * and blamed in batches, on another thread if there is one. Start from {0}, and set the first three members.
 */
#ifndef DUMPI_ANALYSIS_WAITS_DELAY_QUEUE_H
#define DUMPI_ANALYSIS_WAITS_DELAY_QUEUE_H

#include "analysis/waits/blame.h"
#include "lib/threads.h"

typedef ARRAY_OF(delay) delay_list;

typedef struct delay_queue {
    blame *charges;
    const dumpi_stream *stream; /* NULL if the waits come in order */
    bool has_thread;

    delay_list waiting, batch;
    int64_t horizon_ns; /* when `batch` was taken */
    size_t next_look;   /* how many more than a batch must wait before the next is taken */
    thread_job blaming;
} delay_queue;

void delay_queue_add(delay_queue *queue, const delay *wait);
/* Blames all that is left, and frees the queue. Later waits are blamed as they come. */
void delay_queue_finish(delay_queue *queue);

#endif
