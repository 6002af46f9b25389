/* What `dumpi run` does once the job has ended: finish its traces, and say where they are or why there are
 * none. */
#ifndef DUMPI_RUN_OUTCOME_H
#define DUMPI_RUN_OUTCOME_H

#include "run/notes.h"

/* For a whole job. `notes` have been read. */
void outcome_of_job(const notes *heard, const char *token, char *const *job_words, int wait_status,
                    bool wants_stats);

/* For one rank under a launcher. It says nothing but failures and, if `explains`, why there is no trace. */
void outcome_of_rank(const notes *heard, char *const *job_words, bool explains);

#endif
