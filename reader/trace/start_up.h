/* What the way in which a rank started MPI tells about all its calls. */
#ifndef DUMPI_TRACE_START_UP_H
#define DUMPI_TRACE_START_UP_H

#include <dumpi/reader.h>

/* As traces store them. */
typedef enum thread_level {
    THREAD_SINGLE = 1,
    THREAD_FUNNELED,
    THREAD_SERIALIZED,
    THREAD_MULTIPLE
} thread_level;

/* The highest level that the rank may have had. `init` is a call of DUMPI_ROLE_INIT. Sessions and some
 * imported calls do not tell theirs. */
thread_level start_up_thread_level(const dumpi_trace *trace, const dumpi_call *init);

#endif
