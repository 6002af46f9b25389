/* Asks MPI about an object that it has just made or accepted. Nothing here communicates. */
#ifndef DUMPI_OBJECTS_INQUIRY_H
#define DUMPI_OBJECTS_INQUIRY_H

#include "objects/object.h"

/* Whether there is anything to ask. */
bool inquiry_applies(dumpi_kind kind, uint64_t handle);

/* False if there is not, or MPI has not started. */
bool inquiry_ask(dumpi_kind kind, uint64_t handle, object_facts *out);

/* Defines the datatypes that sst-dumpi knows, whose sizes its readers expect in every trace. */
void inquiry_define_classic_types(recording *self);

#endif
