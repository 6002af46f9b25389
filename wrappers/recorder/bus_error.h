/* Keeps a store to the .live file from ending the program. It raises SIGBUS on a full copy-on-write file
 * system, at a quota, and after the file was truncated. The page is then replaced by ordinary memory. Any
 * other SIGBUS goes where the program has asked for it to go. */
#ifndef DUMPI_RECORDER_BUS_ERROR_H
#define DUMPI_RECORDER_BUS_ERROR_H

#include "support/basics.h"
#include <signal.h>

/* In rising order of harm. */
typedef enum bus_error { BUS_ERROR_NONE, BUS_ERROR_UNWRITABLE, BUS_ERROR_LOST } bus_error;

/* Before a file is mapped. */
void bus_error_expect(void);
/* The worst so far. Each sends all threads through the gate's slow path. */
bus_error bus_error_seen(void);

/* The rest do nothing before bus_error_expect(). */

/* Puts the tracer's handler back in front of whatever has replaced it. */
void bus_error_renew(void);
/* Turns the tracer's handler into the action that it stands in front of. */
void bus_error_hide(struct sigaction *action);
/* Takes SIGBUS out of a thread's mask, where a fault would be fatal whatever the handler. */
void bus_error_unblock(void);

#endif
