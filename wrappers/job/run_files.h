/* Gives this rank its files in the run. It needs no message, so any of a job's ranks may be traced. */
#ifndef DUMPI_JOB_RUN_FILES_H
#define DUMPI_JOB_RUN_FILES_H

#include "container/prologue.h"
#include "job/sync.h"
#include "recorder/thread.h"

/* Before MPI is started, so that a rank that never gets further leaves a trace too. It goes by what the
 * launcher says, and fills in the rest of `head`, which must live on. */
void run_files_begin(recording *self, prologue *head);

/* Once MPI has said which rank this is. */
void run_files_correct(recording *self, uint32_t rank, uint32_t size);
/* With `sync enable`: all ranks take rank 0's name, unless one has confirmed its own already. */
void run_files_follow(recording *self, const sync_circle *circle, bool is_confirmed);
/* Also prints the warnings that were held. */
void run_files_confirm(void);
/* In place of that, for a process that is not to be traced. */
void run_files_retract(void);

/* Once all ranks must have come, if `is_certain`; else only if they made their files before MPI started. */
void run_files_close_entry(bool is_certain);

/* Whether this is the one rank of its job and host that is to say something about `topic`. */
bool run_files_speaks_for_host(uint64_t topic);

#endif
