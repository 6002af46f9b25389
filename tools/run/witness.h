/* An idle process beside the job. A signal that it gets too was sent to the whole process group, by the
 * terminal or a batch system, so the job has it already. Passing it on would deliver it twice, and launchers
 * take a second one as an order to quit without cleaning up. */
#ifndef DUMPI_RUN_WITNESS_H
#define DUMPI_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

typedef struct witness {
    pid_t pid; /* -1 if it could not be started; it then gets nothing */
    int channel;
} witness;

/* The signals to ask about must be blocked. */
witness witness_start(void);
bool witness_got(const witness *process, int signal_number);
void witness_stop(const witness *process);

#endif
