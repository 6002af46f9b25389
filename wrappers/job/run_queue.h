/* How long the thread that runs MPI waited for a core. The calls' CPU times are of the whole process, so they
 * cannot show that its own threads crowd each other. */
#ifndef DUMPI_JOB_RUN_QUEUE_H
#define DUMPI_JOB_RUN_QUEUE_H

/* Once, when MPI has started. */
void run_queue_begin(void);
/* Records the time since then, if this is the same thread. */
void run_queue_record(void);

#endif
