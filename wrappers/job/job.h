/* What the tracer does when MPI starts and ends. The schema names these. */
#ifndef DUMPI_JOB_JOB_H
#define DUMPI_JOB_JOB_H

#include "recorder/thread.h"

/* Before MPI is called, and as soon as it has returned. The time that they take counts as part of the call.
 */
void job_prepare(recording *self);
void job_start_world(recording *self);
void job_start_session(recording *self, uint64_t session);

/* Before and after MPI_Finalize or MPI_Session_finalize. Their time counts as part of the call too. */
void job_prepare_to_end(recording *self);
void job_end_world(void);
void job_end_session(recording *self, uint64_t session);
/* After the finalizing call is recorded. Does nothing while the world or a session is still open. */
void job_finish_trace(void);

void job_abort(void);

/* Ignored once the trace has a name. */
void job_set_fileroot(const char *fileroot);

/* For a program that has used MPI although no call that starts it came through the tracer. */
bool job_has_seen_start(void);
void job_report_unseen_start(void);

#endif
