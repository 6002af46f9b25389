/* Writes a rank's first log. It keeps the time, so that calls that leave no step lose no computation. */
#ifndef DUMPI_SIMULATE_FLATTEN_STEP_WRITER_H
#define DUMPI_SIMULATE_FLATTEN_STEP_WRITER_H

#include "simulate/flatten/plan.h"
#include "simulate/flatten/slots.h"

typedef struct written_step {
    untimed_step item;
    uint64_t place;
} written_step;

typedef struct step_writer {
    plan_rank *rank;
    plan_losses *losses;
    time_window window;                 /* the selected times */
    step call;                          /* the latest */
    step_span computation[CLOCK_COUNT]; /* from the first to the last call that is computation */
    uint8_t computation_clocks;
    bool has_begun, call_is_written, is_outside;
    slots pool;
    bool notes_ends; /* of receives, for which it keeps what each slot holds */
    ARRAY_OF(written_step) by_slot;
} step_writer;

enum { NO_SLOT = -1 };

step_writer step_writer_for(const plan *flat, plan_rank *rank, const run_input *in, plan_losses *losses);

/* Records a call whose time is not computation. */
void step_writer_enter(step_writer *to, const dumpi_call *call);
/* Records a call whose time is computation, such as a local call or file I/O. */
void step_writer_add_computation(step_writer *to, const dumpi_call *call);
/* So much of the time before the latest call was no computation after all. */
void step_writer_deduct(step_writer *to, int64_t wall_ns, int64_t cpu_ns);

/* Writes a step that has no times and needs no slot, and returns its place in the log. It sets STEP_OUTSIDE
 * in `item` if that is due. */
uint64_t step_writer_write(step_writer *to, untimed_step *item);
/* Writes a send or receive, and returns its slot. NO_SLOT if its peer is unknown or it cannot be that large.
 */
int32_t step_writer_post(step_writer *to, untimed_step item, uint64_t bytes);
/* `kind` is STEP_WAIT or STEP_RELEASE. Accepts NO_SLOT. */
void step_writer_close(step_writer *to, int32_t slot, step_kind kind, uint16_t flags);
/* Writes the last step and frees the writer. `ends_early` is DUMPI_DOUBT_ENDED. */
void step_writer_finish(step_writer *to, bool ends_early);

#endif
