/* Slides over a body that has no chunk table: one of sst-dumpi, or one that has lost its end. */
#ifndef DUMPI_STREAM_WINDOW_H
#define DUMPI_STREAM_WINDOW_H

#include "codec/decoder.h"
#include "file/input.h"
#include "stream/span.h"

typedef struct window_rules {
    uint64_t first;         /* the offset of the first record */
    uint64_t footer;        /* no record starts at or after this, except the first in the stored view */
    bool old_markers;       /* labels 0 and 290 after MPI_Finalize end the body */
    bool cut;               /* the file has no index */
    bool stop_at_qualified; /* at the first record that needs the lost extension stream */
} window_rules;

/* Start from {0} and set the members up to `rules`. */
typedef struct window {
    const input *in;
    decoder *dec;
    record_span *ahead; /* it ends where the rules need a look */
    size_t slice;       /* bytes to hold at a time; 0 for the usual */
    window_rules rules;

    buffer bytes;
    uint64_t bytes_offset;
    bool finalized, done;
    bool has_skipped; /* the last failure was a lost packet, and it stands after that */
} window;

/* The offset of the next record. */
static inline uint64_t window_position(const window *view) {
    const uint8_t *at = view->ahead->at;
    if (at)
        return view->bytes_offset + (size_t)(at - view->bytes.bytes);
    return view->bytes_offset ? view->bytes_offset : view->rules.first;
}

/* Leaves the next call in the decoder. */
dumpi_result window_step(window *view, dumpi_error *err);

void window_rewind(window *view);
/* Goes to the record at `offset`. */
void window_enter(window *view, uint64_t offset);
double window_progress(const window *view);
void window_free(window *view);

#endif
