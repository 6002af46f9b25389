/* What the command lines of the classic tools share. */
#ifndef DUMPI_CLASSIC_USAGE_H
#define DUMPI_CLASSIC_USAGE_H

/* The codes of --help and --version, and the first that is free for a tool's own long options. */
enum { CODE_HELP = 256, CODE_VERSION, CODE_OWN };

#define USAGE_OPTIONS                                                                                        \
    {"help", no_argument, NULL, CODE_HELP}, {                                                                \
        "version", no_argument, NULL, CODE_VERSION                                                           \
    }

typedef struct usage {
    const char *program, *text;
    int help_status, wrong_status; /* sst-dumpi's, for -h and for an unknown option */
} usage;

/* Sets up messages and signals. */
void usage_begin(const usage *tool);
/* Ends the process if getopt_long() has returned help, the version or an error. */
void usage_handle(const usage *tool, int code);

#endif
