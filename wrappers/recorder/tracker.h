/* What the recorder needs from whoever tracks the program's handles. It is given one when it starts. */
#ifndef DUMPI_RECORDER_TRACKER_H
#define DUMPI_RECORDER_TRACKER_H

#include "recorder/thread.h"

struct buffer;

typedef struct handle_tracker {
    void (*start)(void);
    void (*after_fork)(void);
    /* Before the commit of a call that was given handles which no recorded call has made. */
    void (*settle_adopted)(recording *self, bool succeeded);
    /* After a call that will never return, in case it was freeing an object. */
    void (*release)(recording *self);
    /* For a thread that keeps totals. The first counts what the open call sends, before MPI gets it. The
     * second follows when the call is over, and sets `*received`. It returns whether a request has ended. */
    void (*begin_traffic)(recording *self, const dumpi_call *call);
    bool (*end_traffic)(recording *self, const dumpi_call *call, int64_t *received);
    /* Appends a definition of each object and request that is alive. */
    void (*write_checkpoint)(struct buffer *out);
} handle_tracker;

/* Set by process_start(). */
extern INTERNAL const handle_tracker *_Atomic tracker;

#endif
