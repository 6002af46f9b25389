/* A program that is a set of commands. */
#ifndef DUMPI_CLI_PROGRAM_H
#define DUMPI_CLI_PROGRAM_H

#include "lib/command.h"

typedef struct program {
    const char *name;
    const char *description, *examples; /* lines, each with its newline */
    const command *const *commands;     /* ends in NULL */
} program;

/* Runs the command that the arguments name, or answers --help or --version. Returns the exit status. */
int program_main(const program *self, int argc, char **argv);

#endif
