/* How `dumpi run` and the tracer in its job find each other, and their place in that job. */
#ifndef DUMPI_CONTAINER_LAUNCH_H
#define DUMPI_CONTAINER_LAUNCH_H

#include <stdbool.h>

/* A token that is new for each launch. The tracer copies it to the `launch` key of the .meta file. */
#define LAUNCH_TOKEN_VARIABLE "DUMPI_LAUNCH"

/* An existing file, to which tracers that can reach it append notes: a letter, a text and a NUL each. */
#define LAUNCH_NOTES_VARIABLE "DUMPI_LAUNCH_NOTES"

/* Set until a launcher has been told to forward the variables; the value is the loader's entry in LD_PRELOAD.
 * A launcher that starts with it becomes the forwarder in lib/dumpi/, with the arguments FILE ARGV... */
#define LAUNCH_FORWARD_VARIABLE "DUMPI_LAUNCH_FORWARD"
#define LAUNCH_FORWARDER "forward"

enum {
    LAUNCH_NOTE_CALLED = 'C',   /* a process made its first MPI call; the text is the program's name */
    LAUNCH_NOTE_TRACE = 'T',    /* the absolute path of one rank's .bin file */
    LAUNCH_NOTE_STARTING = 'S', /* the same before MPI has started, when the file may yet be replaced */
    LAUNCH_NOTE_UNTRACED = 'U', /* why a process runs without a trace */
    LAUNCH_NOTE_SAID = 'X'      /* the same, from a process that has told the user itself */
};

/* What the launcher's variables say of this process; -1 for what they do not. */
typedef struct launch_place {
    long rank, size;
} launch_place;

launch_place launch_own_place(void);

/* Whether a program with this file name starts ranks. */
bool launch_is_launcher(const char *name);

#endif
