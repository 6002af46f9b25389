/* Remembers statuses in which MPI leaves fields undefined, for when the program passes one back. */
#ifndef DUMPI_RECORDER_STATUS_MEMO_H
#define DUMPI_RECORDER_STATUS_MEMO_H

#include <dumpi/call.h>

enum { STATUS_MEMO_BITS = 4 };

typedef struct remembered_status {
    const void *address;
    int source, tag; /* the leftovers, to tell whether the status is still the same */
    dumpi_call_status recorded;
} remembered_status;

typedef struct status_memo {
    remembered_status slots[1 << STATUS_MEMO_BITS];
} status_memo;

#endif
