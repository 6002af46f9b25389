/* Folds a .live file into its .bin. */
#ifndef DUMPI_CONTAINER_FINISH_H
#define DUMPI_CONTAINER_FINISH_H

#include <dumpi/result.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct finish_options {
    const char *ending;     /* the property "ending"; NULL keeps what the .live file says, if anything */
    bool with_unreturned;   /* record the calls that the threads are in */
    const uint64_t *called; /* calls made, by label, if the caller knows better than the .live file */
    const char *died;       /* the property PROPERTY_DIED, or NULL */
} finish_options;

/* Writes all that follows the flushed records. It changes neither those nor the .live file, so it can be
 * interrupted and repeated; the caller removes the .live file after it succeeds. `trace_fd` is open for
 * reading and writing. Messages do not name the files. */
dumpi_result finish_trace(int trace_fd, int live_fd, const finish_options *options, dumpi_error *err);

#endif
