/* The event type and value of each MPI call. They are Extrae's, since Dimemas and Paraver's own
 * configurations go by the numbers and not by the names. */
#ifndef DUMPI_CONVERT_PARAVER_CALLS_H
#define DUMPI_CONVERT_PARAVER_CALLS_H

#include <dumpi/call.h>

enum { TYPE_POINT_TO_POINT = 50000001, TYPE_COLLECTIVE, TYPE_OTHER, TYPE_ONE_SIDED, TYPE_IO };

typedef struct paraver_call {
    uint32_t type, value;
    const char *name; /* of the value, which several forms of a call may share */
} paraver_call;

/* By label. */
const paraver_call *paraver_calls(void);

#endif
