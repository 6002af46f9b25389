/* What the process has used while MPI ran: its busy threads, their CPU time, and its memory. The threads that
 * appear while MPI starts are the library's, and do not count. */
#ifndef DUMPI_JOB_PROCESS_USE_H
#define DUMPI_JOB_PROCESS_USE_H

/* Once each: before MPI starts, and when it has. */
void process_use_prepare(void);
void process_use_begin(void);
/* Records the use since then. It takes no memory from the heap. */
void process_use_record(void);

#endif
