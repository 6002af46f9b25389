/* Runs a command so that it gets the signals, and gives the status, that it would on its own. */
#ifndef DUMPI_RUN_JOB_H
#define DUMPI_RUN_JOB_H

#include <stdbool.h>

/* Replaces this process. If that fails, prints the error and returns the shell's status for it, 126 or 127.
 */
int job_exec(char *const *command);

/* Runs the command as a child, passes signals on, and gives its status as wait() does. If it could not be
 * started, prints the error and returns false; the status is set then too. Signals stay blocked until
 * job_release().
 */
bool job_run(char *const *command, int *wait_status);

/* Drops the signals that were meant for the job, and lets later ones end this process. */
void job_release(void);

/* Dies of the job's signal, or else returns its exit status. */
int job_mirror(int wait_status);

#endif
