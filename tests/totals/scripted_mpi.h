/* A PMPI tool that lies between the tracer and MPI, and takes the luck out of polling. A poll finds nothing
 * if the program says so. Any other poll, MPI_Waitany and MPI_Waitsome first wait until all that they ask
 * for is there, so the tool can also be preloaded into a program that knows nothing of it. */
#ifndef DUMPI_TESTS_SCRIPTED_MPI_H
#define DUMPI_TESTS_SCRIPTED_MPI_H

#include <stdbool.h>

/* How this thread's next calls are to go. */
typedef struct cue {
    bool finds_nothing;
    void (*inside)(void); /* runs between the tracer's two readings of the clock; may be NULL */
} cue;

__attribute__((visibility("default"))) void scripted_mpi_cue(cue next);

#endif
