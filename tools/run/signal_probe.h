/* An idle process beside the job. A signal that it gets too was sent to the whole process group, by the
 * terminal or a batch system, so the job has it already. Passing it on would deliver it twice, and launchers
 * take a second one as an order to quit without cleaning up. */
#ifndef DUMPI_RUN_SIGNAL_PROBE_H
#define DUMPI_RUN_SIGNAL_PROBE_H

#include <signal.h>
#include <stdbool.h>

typedef struct signal_probe {
    pid_t pid; /* -1 if it could not be started; it then gets nothing */
    int channel;
} signal_probe;

/* The signals to ask about must be blocked. */
signal_probe signal_probe_start(void);
bool signal_probe_got(const signal_probe *process, int signal_number);
void signal_probe_stop(const signal_probe *process);

#endif
