/* Hands out the ids of objects. The caller holds the lock of the objects. */
#ifndef DUMPI_OBJECTS_IDS_H
#define DUMPI_OBJECTS_IDS_H

#include "codec/record.h"

/* `size` is that of a datatype, -1 if it is unknown, and 0 for other kinds. An id is used again only if it
 * was given back before `since`, so that the trace shows the two calls in that order. */
int64_t ids_take(dumpi_kind kind, int64_t size, stamp since);
void ids_give_back(dumpi_kind kind, int64_t size, int64_t id, stamp now);

#endif
