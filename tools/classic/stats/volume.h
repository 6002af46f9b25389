/* The bytes of a call as dumpistats counts them: a receive counts the room in its buffer, a persistent
 * message counts once, when it is made, and some collectives have conventions of their own. */
#ifndef DUMPI_CLASSIC_STATS_VOLUME_H
#define DUMPI_CLASSIC_STATS_VOLUME_H

#include <dumpi/resolve.h>

typedef struct type_table {
    const int32_t *sizes;
    size_t count;
} type_table;

typedef struct volume {
    int64_t sent, received;
    int32_t dest; /* the world rank that a point-to-point call sends to; else negative */
} volume;

volume volume_of(const dumpi_event *event, type_table types);

#endif
