/* Paraver's customary numbers for states and event types, and the .pcf file that names them. */
#ifndef DUMPI_CONVERT_PARAVER_MODEL_H
#define DUMPI_CONVERT_PARAVER_MODEL_H

#include "convert/paraver/calls.h"
#include "convert/regions.h"
#include "lib/groups.h"

enum {
    STATE_RUNNING = 1,
    STATE_RECEIVE = 3,
    STATE_SEND = 4,
    STATE_BARRIER = 5,
    STATE_POLL = 6,
    STATE_WAIT = 8,
    STATE_ISEND = 10,
    STATE_IRECV = 11,
    STATE_IO = 12,
    STATE_COLLECTIVE = 13,
    STATE_OTHER = 15,
    STATE_SENDRECV = 16
};

enum {
    TYPE_FIRST_COUNTER = 42000000,
    TYPE_BYTES_SENT = 50100001,
    TYPE_BYTES_RECEIVED,
    TYPE_ROOT,
    TYPE_COMM,
    TYPE_FOLDED = 50100100,
    TYPE_REGION = 60000019
};

paraver_call paraver_event_of(const timeline_region *region);
/* `call` is NULL for a region of the program. */
uint32_t paraver_state_of(const dumpi_signature *call);

/* Counters have their types in the order of `counters`. */
void paraver_print_pcf(output *out, const region_list *regions, const groups *counters);

#endif
