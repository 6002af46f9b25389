/* Reads a rank of a run, as plain calls or as resolved events, or the events of several ranks merged. It
 * reports damage, shows progress, and goes on with what can be read. */
#ifndef DUMPI_PASS_READER_H
#define DUMPI_PASS_READER_H

#include "pass/loop.h"
#include <dumpi/samples.h>
#include <dumpi/totals.h>

typedef struct reader {
    const run_input *in;
    loop_piece *piece;  /* or NULL on the command's own thread */
    run_input *command; /* which is then told of damage */
    bool is_quiet;
    uint32_t rank;
    dumpi_trace *calls;       /* if it reads those */
    dumpi_stream *stream;     /* if it reads events */
    const dumpi_trace *trace; /* of the one rank */
    int64_t from_ns, to_ns;   /* the times to read; set `to_ns` to INT64_MAX to go on to the end */
    uint64_t count;           /* of the calls or events that it has read */
    size_t under_way;         /* operations that were posted by `to_ns` */
    bool has_lost;            /* calls to damage */
    bool has_skipped;         /* calls before or after the selected times */
} reader;

enum {
    READ_QUIETLY = 1 << 0,    /* another reading reports the damage */
    READ_FROM_START = 1 << 1, /* these two: whatever times are selected */
    READ_TO_END = 1 << 2,
    READ_ALL_TIMES = READ_FROM_START | READ_TO_END,
    READ_ALL_RANKS = 1 << 3 /* whatever ranks are selected */
};

/* Each of these reports the error if it returns false; there is then nothing to close. `how` has bits of
 * READ_*, and `flags` of DUMPI_STREAM_*. Events need survey_atlas(). */
bool reader_open_calls(reader *from, loop_piece *piece, uint32_t rank, unsigned how);
bool reader_open_events(reader *from, loop_piece *piece, uint32_t rank, unsigned how, uint32_t flags);
/* All times of the selected ranks. `piece` is NULL on the command's own thread. */
bool reader_open_merged(reader *from, run_input *in, loop_piece *piece, unsigned how, uint32_t flags,
                        unsigned threads);
void reader_close(reader *from);
/* Hands an open reader of calls to another piece, which goes on with dumpi_trace_limit(). */
void reader_hand_over(reader *from, loop_piece *piece, unsigned how);

/* Goes to the first call that is under way at the selected times. */
void reader_skip_ahead(reader *from);
/* The next call, selected or not. NULL after the last, or once no selected call can follow. */
const dumpi_call *reader_next_call(reader *from);
/* NULL after the last. Events before the selected times may be left out, and so may those after all that was
 * posted in them has completed. */
const dumpi_event *reader_next_event(reader *from);

/* The totals of an open rank, for the caller to close. NULL if it has none or times are selected, which only
 * single calls can tell apart, or after reporting why they cannot be read. */
dumpi_totals *reader_open_totals(reader *from);
/* Whether those stand for all of its calls, so that none is to be read. */
bool reader_has_all_in(const reader *from, const dumpi_totals *totals);
/* As dumpi_trace_each_sample(), whatever times are selected. It reports a failure. */
void reader_each_sample(reader *from, void (*visit)(void *context, const dumpi_sample *sample),
                        void *context);

/* Whether the trace's counts of calls can be trusted. */
bool reader_has_counts(const reader *from);
/* For a failure that the caller has met in the trace. */
void reader_fail(reader *from, const dumpi_error *err);

#endif
