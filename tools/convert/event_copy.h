/* A call's event that outlives the stream's next step. Its operations keep what partner_of() and
 * partners_id() give, but are plain structs, which no dumpi_operation_*() function may be given. */
#ifndef DUMPI_CONVERT_EVENT_COPY_H
#define DUMPI_CONVERT_EVENT_COPY_H

#include "lib/memory.h"
#include <dumpi/resolve.h>

/* Owns copies. Start from {0}. */
typedef ARRAY_OF(void *) event_store;

const dumpi_event *event_copy(event_store *store, const dumpi_event *event);
/* Leaves it empty and usable. */
void event_store_free(event_store *store);

#endif
