#ifndef DUMPI_OBJECTS_OBJECT_TRACKER_H
#define DUMPI_OBJECTS_OBJECT_TRACKER_H

#include "recorder/tracker.h"

/* For recording_enter() and process_start(). */
extern INTERNAL const handle_tracker object_tracker;

#endif
