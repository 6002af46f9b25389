#include "frame/program.h"

#include "frame/message.h"
#include "frame/output.h"
#include <signal.h>
#include <unistd.h>

static int print_overview(const program *self, output out, int status) {
    output_printf(&out, "Usage: %s COMMAND [OPTIONS] ...\n\n%s\nCommands:\n", self->name, self->description);
    for (const command *const *next = self->commands; *next; next++)
        output_printf(&out, "  %-10s%s\n", (*next)->name, (*next)->summary);
    output_printf(&out,
                  "\n'%s COMMAND --help' explains one; '%s --version' gives the version.\n\nExamples:\n%s",
                  self->name, self->name, self->examples);
    return output_finish(&out, status);
}

static int dispatch(const program *self, int argc, char **argv) {
    for (const command *const *next = self->commands; *next; next++) {
        if (strcmp((*next)->name, argv[0]) != 0)
            continue;
        /* A file-size limit is then a failed write like any other. A job would inherit this. */
        if (!(*next)->wraps_command)
            (void)signal(SIGXFSZ, SIG_IGN);
        return (*next)->main(*next, argc, argv);
    }
    message_say("unknown %s '%s'; see '%s --help'", argv[0][0] == '-' ? "option" : "command", argv[0],
                self->name);
    return STATUS_USAGE;
}

int program_main(const program *self, int argc, char **argv) {
    if (argc < 2)
        return print_overview(self, output_to(STDERR_FILENO, "standard error"), STATUS_USAGE);
    if (strcmp(argv[1], "--version") == 0)
        return command_print_version(self->name);
    if (strcmp(argv[1], "help") != 0 && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
        return dispatch(self, argc - 1, argv + 1);
    if (argc == 2)
        return print_overview(self, output_standard(), STATUS_SUCCESS);
    char help[] = "--help";
    return dispatch(self, 2, (char *[]){argv[2], help, NULL});
}
