/* What a call sends, as additions to totals. The rules are those by which the reader sizes a trace's calls.
 */
#ifndef DUMPI_OBJECTS_TRAFFIC_PLAN_H
#define DUMPI_OBJECTS_TRAFFIC_PLAN_H

#include "recorder/thread.h"

/* One operation's part in a total. The key lacks the label and the path of the call that it counts for. */
typedef struct traffic_item {
    total_key key;
    int64_t bytes, sent;
} traffic_item;

/* The first item, if there is any, is that of the sizes. */
typedef struct traffic_plan {
    int64_t due; /* the bytes that arrive, or that are read or written; unknown for a receive */
    bool is_unsized;
    struct member_list *group; /* that a fan-out refers to, or NULL */
    size_t count;
    traffic_item items[];
} traffic_plan;

/* These lie in the call's scratch memory. NULL if nothing is sent or due, or without memory. */
traffic_plan *traffic_plan_of_call(recording *self, const dumpi_call *call);
traffic_plan *traffic_plan_of_send(recording *self, const request_facts *facts);

#endif
