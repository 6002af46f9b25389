/* Writes a rank's first tape. It keeps the time, so that calls that leave no step lose no computation. */
#ifndef DUMPI_FLAT_PEN_H
#define DUMPI_FLAT_PEN_H

#include "flat/plan.h"
#include "flat/slots.h"

typedef struct written_step {
    step item;
    uint64_t place;
} written_step;

typedef struct pen {
    lane *rank;
    plan_losses *losses;
    int64_t from_ns, until_ns; /* the selected times */
    step call;                 /* the latest */
    bool has_begun, call_is_written, is_outside;
    slots pool;
    bool notes_ends; /* of receives, for which it keeps what each slot holds */
    ARRAY_OF(written_step) by_slot;
} pen;

enum { NO_SLOT = -1 };

pen pen_for(plan *flat, lane *rank, const tour *in);

/* Takes note of a call whose time is not computation. */
void pen_enter(pen *to, const dumpi_call *call);
/* Writes any step but a send or receive, and returns its place. */
uint64_t pen_write(pen *to, step item);
/* Writes a send or receive, and returns its slot. NO_SLOT if its peer is unknown or it cannot be that large.
 */
int32_t pen_post(pen *to, step item, uint64_t bytes);
/* `kind` is STEP_WAIT or STEP_RELEASE. Accepts NO_SLOT. */
void pen_close(pen *to, int32_t slot, step_kind kind, uint16_t flags);
/* Writes the last step and frees the pen. */
void pen_finish(pen *to);

#endif
