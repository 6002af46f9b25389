/* The temporary file in which the tracers on this host tell `dumpi run` what they did. */
#ifndef DUMPI_RUN_NOTES_H
#define DUMPI_RUN_NOTES_H

#include "lib/words.h"

typedef struct notes {
    char *path; /* NULL if there is no file */
    int fd;
    words callers, starting, traces, excuses, said; /* by kind of note, as container/launch.h lists them */
} notes;

/* Creates the file and names it in the environment. If that fails, the job runs without. */
void notes_create(notes *out, const char *token);
/* Fills the lists with what has been written so far. */
void notes_read(notes *file);
/* The same once the job is over. A rank that never got out of MPI_Init then counts among the traces. */
void notes_read_last(notes *file);
/* Tracers can add no more notes afterwards. */
void notes_unlink(notes *file);
void notes_free(notes *file);

#endif
