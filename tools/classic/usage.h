/* What the command lines of the classic tools share. */
#ifndef DUMPI_CLASSIC_USAGE_H
#define DUMPI_CLASSIC_USAGE_H

#include <stdbool.h>

/* The codes of --help, --version and --jobs, and the first that is free for a tool's own long options. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_JOBS, CODE_OWN };

#define USAGE_OPTIONS                                                                                        \
    {"help", no_argument, NULL, CODE_HELP}, {                                                                \
        "version", no_argument, NULL, CODE_VERSION                                                           \
    }

#define USAGE_JOBS_OPTION                                                                                    \
    { "jobs", required_argument, NULL, CODE_JOBS }

typedef struct usage {
    const char *program, *text;
    int help_status, wrong_status; /* sst-dumpi's, for -h and for an unknown option */
} usage;

/* Sets up messages and signals. */
void usage_begin(const usage *tool);
/* Ends the process if getopt_long() has returned help, the version or an error. Returns whether the option
 * was
 * --jobs, which it has then applied. */
bool usage_handle(const usage *tool, int code);

#endif
