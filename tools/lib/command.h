/* A subcommand of `dumpi`: its help, its options and its operands. Wrong usage and --help end the process. */
#ifndef DUMPI_LIB_COMMAND_H
#define DUMPI_LIB_COMMAND_H

#include <stdbool.h>

typedef struct command {
    const char *name;
    const char *summary;     /* a line in the list of commands */
    const char *operands;    /* "TRACE" */
    const char *description; /* lines, each with its newline */
    const char *examples;    /* likewise */
    bool wraps_command;      /* options end at the first operand */
    /* argv[0] is the command's name. Returns the exit status. */
    int (*main)(const struct command *self, int argc, char **argv);
} command;

/* Lists of options end in {0}. */
typedef struct command_option {
    const char *name;
    char letter;            /* or 0 */
    const char *value_name; /* NULL if it takes no value */
    const char *help;
    const char *
        *value; /* receives the value, or "" if it takes none; left alone if the option is not given */
} command_option;

/* Reads the options, and returns the operands, which end in NULL. */
char **command_parse(const command *self, const command_option *options, int argc, char **argv);
/* The same for a command whose one operand is a trace. */
const char *command_parse_trace(const command *self, const command_option *options, int argc, char **argv);

/* The position of an option's value among `choices`, which look like "text|json". 0 if `value` is NULL. */
int command_choice(const command *self, const char *option, const char *choices, const char *value);

/* The same for a list with commas, as a bit for each position. */
unsigned command_choices(const command *self, const char *option, const char *choices, const char *list);

__attribute__((format(printf, 2, 3))) _Noreturn void command_misused(const command *self, const char *format,
                                                                     ...);

/* Prints "PROGRAM VERSION" and returns the exit status. */
int command_print_version(const char *program);

#endif
