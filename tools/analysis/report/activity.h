/* The kinds of MPI call that the page tells apart by colour. page/activities.js has them in this order. */
#ifndef DUMPI_ANALYSIS_REPORT_ACTIVITY_H
#define DUMPI_ANALYSIS_REPORT_ACTIVITY_H

#include <dumpi/call.h>

typedef enum activity {
    ACTIVITY_MESSAGE,
    ACTIVITY_COMPLETION,
    ACTIVITY_COLLECTIVE,
    ACTIVITY_ONE_SIDED,
    ACTIVITY_IO,
    ACTIVITY_OTHER,
    ACTIVITIES
} activity;

static inline activity activity_of(const dumpi_signature *signature) {
    switch (signature->role) {
    case DUMPI_ROLE_SEND:
    case DUMPI_ROLE_RECEIVE:
    case DUMPI_ROLE_SENDRECV:
    case DUMPI_ROLE_START:
        return ACTIVITY_MESSAGE;
    case DUMPI_ROLE_PROBE:
    case DUMPI_ROLE_COMPLETION:
        return ACTIVITY_COMPLETION;
    case DUMPI_ROLE_COLLECTIVE:
    case DUMPI_ROLE_NEIGHBOR:
        return ACTIVITY_COLLECTIVE;
    case DUMPI_ROLE_TRANSFER:
    case DUMPI_ROLE_EPOCH:
        return ACTIVITY_ONE_SIDED;
    case DUMPI_ROLE_IO:
        return ACTIVITY_IO;
    default:
        return ACTIVITY_OTHER;
    }
}

#endif
