/* A calling thread's part in sampling. The kernel writes samples to a ring without the thread's knowing. So
 * whenever the thread finds, at the start or the end of a call, that the ring has grown, it leaves a mark
 * that says whether the new samples fell before the call or inside it. The sampler does the rest. */
#ifndef DUMPI_RECORDER_SAMPLE_MARKS_H
#define DUMPI_RECORDER_SAMPLE_MARKS_H

#include "support/basics.h"

typedef enum mark_kind {
    MARK_BETWEEN,
    MARK_INSIDE,
    MARK_PATH /* inside too; and the call, which follows the last samples between calls, has this path */
} mark_kind;

typedef struct sample_mark {
    uint64_t head; /* of the ring */
    uint16_t path;
    uint8_t kind;
} sample_mark;

enum { QUEUED_MARKS = 2048 };

/* From one thread to the sampler. A ring's worth of samples cannot fill it. */
typedef struct mark_queue {
    _Atomic uint32_t added, taken;
    sample_mark marks[QUEUED_MARKS];
} mark_queue;

typedef struct ring_watch {
    /* These two differ when there is something to do. In a thread that is not sampled, `head` points to
     * `expected`. */
    const volatile uint64_t *head;
    uint64_t expected;
} ring_watch;

typedef struct thread_marks {
    mark_queue *queue; /* NULL if the thread is not sampled */
    uint64_t marked;
    bool owes_path;
    struct sample_lane *lane; /* the sampler's */
} thread_marks;

struct recording;

SPECIALIZED bool sample_marks_are_due(const ring_watch *watch) {
    return UNLIKELY(*watch->head != watch->expected);
}

void sample_marks_enter(struct recording *self);
/* While the call's frame still has its path. */
void sample_marks_leave(struct recording *self);

void sample_marks_begin(struct recording *self, const volatile uint64_t *head, mark_queue *queue);
/* Also for a new recording. */
void sample_marks_end(struct recording *self);

/* For the sampler. False if there is none. */
bool sample_marks_take(mark_queue *queue, sample_mark *out);

#endif
