/* What standing in for newer calls must remember about communicators, messages and requests. */
#ifndef DUMPI_CLASSIC_NOTES_H
#define DUMPI_CLASSIC_NOTES_H

#include "base/buffer.h"
#include <dumpi/call.h>
#include <sys/queue.h>

typedef struct note {
    dumpi_kind kind;
    int64_t id;

    int64_t comm;               /* of a message or a request */
    int64_t source, tag;        /* of a message */
    int64_t leader, rank, size; /* of a communicator */

    /* A request that no classic call has made, or whose completion brings more with it. */
    buffer deferred; /* the records that are given where it completes */
    bool visible;    /* a classic call stood in for its making, so it stays in the calls that name it */
    bool persistent, active, due;
    TAILQ_ENTRY(note) started;
} note;

typedef struct notes {
    void *tree;
    size_t request_count;
    TAILQ_HEAD(, note) active; /* in the order in which they started */
    bool failed;               /* for lack of memory */
} notes;

void notes_init(notes *all);
/* Also makes them ready for use again. */
void notes_clear(notes *all);

note *notes_find(const notes *all, dumpi_kind kind, int64_t id);
/* A blank note in place of any older one. NULL without memory. */
note *notes_add(notes *all, dumpi_kind kind, int64_t id);
/* Accepts NULL. */
void notes_remove(notes *all, note *item);
void notes_set_active(notes *all, note *item, bool active);

#endif
