/* The one parallel loop: a piece of work for each rank, file or slice, on several threads and, if the loop
 * can be serialised, on all processes of a team. Pieces print nothing. The loop gathers their results,
 * messages and output by rising index and stops at the first error, so all is as if they ran one after the
 * other. */
#ifndef DUMPI_PASS_LOOP_H
#define DUMPI_PASS_LOOP_H

#include "lib/serialiser.h"
#include "lib/symbols.h"
#include "pass/run_input.h"

typedef struct loop_piece {
    const run_input *in;
    size_t index;
    void *result;      /* `result_size` bytes, zeroed at first */
    output out;        /* its part of the plan's output, if there is one */
    dumpi_error error; /* see message_keep(); it stops the loop */
    words notes;       /* for the user */
    symbols code;

    /* The loop's own: */
    ARRAY_OF(dumpi_error) damage;
    uint64_t further_damage;
    char *unnamed; /* what `code` points to, once it has come from a worker */
    struct loop_state *of;
    double done;
    bool is_over;
} loop_piece;

typedef struct loop {
    size_t result_size;
    /* On any thread. */
    void (*work)(void *context, loop_piece *piece);
    /* On the caller's thread, by rising index, up to the first error. It may set one, and must not write to
     * the plan's output. May be NULL. */
    void (*gather)(void *context, loop_piece *piece);
    /* Frees what a result holds, gathered or not. May be NULL. */
    void (*release)(void *result);

    /* If this is not 0, a team shares the pieces. The loop must then be a constant of the program. Contexts
     * and results are copied as they are, unless they have a function here, which reads into zeroed memory.
     */
    size_t context_size;
    void (*serialise_context)(serialiser *data, void *context, run_input *in);
    void (*serialise_result)(serialiser *data, void *result);
    /* Adds to a worker's context what only one piece needs. */
    void (*serialise_piece)(serialiser *data, void *context, size_t index);
    /* Frees a worker's context. */
    void (*release_context)(void *context);
} loop;

typedef struct loop_plan {
    const loop *kind;
    run_input *in; /* NULL if the pieces need none, and no team shares them */
    size_t count;
    void *context;
    bool hides_progress;
    bool is_local; /* no team is to share it */
    /* Or NULL. The loop is then local. A failed write stops it, and is the caller's to report. */
    output *out;
    /* Or NULL: a directory for output that waits for its turn, so that long pieces need not wait with it. */
    const char *scratch;
} loop_plan;

/* Returns whether all pieces were gathered. It has printed the error that stopped it. */
bool loop_run(loop_plan plan);

/* For damage, which makes the command fail but lets the loop go on. */
void loop_report(loop_piece *piece, const dumpi_error *err);
/* `done` is from 0 to 1. With no piece, the work is on the command's own thread. */
void loop_progress(loop_piece *piece, double done);

/* Prints and frees the messages of a piece. Only work that runs beside all loops needs this. */
void loop_tell(loop_piece *piece, run_input *in);

/* A worker's life. It returns when the leader dismisses it. */
void loop_serve(void);

#endif
