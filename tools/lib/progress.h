/* A progress line on stderr. It shows only on a terminal, and only once the work has taken a while. */
#ifndef DUMPI_LIB_PROGRESS_H
#define DUMPI_LIB_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* `streams_results` says that stdout is written meanwhile; the line then shows only if that goes to a file,
 * since a pager or a filter may share the terminal. */
void progress_begin(const char *activity, bool streams_results);
/* Until the next phase, updates fill this part of the whole. */
void progress_phase(double from, double to);
/* `done` is from 0 to 1. Reads the clock, so call it every few thousand calls. */
void progress_update(double done);
/* Wipes the line until the next update. */
void progress_erase(void);
void progress_end(void);

/* A monotonic clock. */
int64_t progress_now_ms(void);

#endif
