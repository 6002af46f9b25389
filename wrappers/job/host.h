/* The host that this rank runs on, as far as it can tell without a message. */
#ifndef DUMPI_JOB_HOST_H
#define DUMPI_JOB_HOST_H

#include <stdbool.h>
#include <stdint.h>

/* The same for all ranks that share a name and a clock. It is not negative. */
int64_t host_identity(void);

/* True for only one of the living processes of a host that ask with this key, or where that cannot be
 * arranged.
 */
bool host_elect(uint64_t key);

#endif
