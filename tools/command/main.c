#include "command/commands.h"
#include "frame/message.h"
#include "frame/output.h"
#include <signal.h>
#include <unistd.h>

static const command *const commands[] = {&run_command,     &info_command,  &dump_command,    &stats_command,
                                          &matrix_command,  &waits_command, &report_command,  &check_command,
                                          &recover_command, &hang_command,  &flatten_command, &replay_command,
                                          &convert_command, &pack_command,  &unpack_command};

static int print_overview(output out, int status) {
    output_text(&out, "Usage: dumpi COMMAND [OPTIONS] ...\n\n"
                      "Traces MPI programs and reads their traces.\n\nCommands:\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        output_printf(&out, "  %-10s%s\n", commands[i]->name, commands[i]->summary);
    output_text(&out, "\n'dumpi COMMAND --help' explains one; 'dumpi --version' gives the version.\n\n"
                      "Examples:\n"
                      "  dumpi run -o traces/app -- mpirun -n 4 ./app\n"
                      "  dumpi info traces\n");
    return output_finish(&out, status);
}

static int dispatch(int argc, char **argv) {
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(commands[i]->name, argv[0]) != 0)
            continue;
        /* A file-size limit is then a failed write like any other. A job would inherit this. */
        if (!commands[i]->wraps_command)
            (void)signal(SIGXFSZ, SIG_IGN);
        return commands[i]->main(commands[i], argc, argv);
    }
    message_say("unknown %s '%s'; see 'dumpi --help'", argv[0][0] == '-' ? "option" : "command", argv[0]);
    return STATUS_USAGE;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return print_overview(output_to(STDERR_FILENO, "standard error"), STATUS_USAGE);
    if (strcmp(argv[1], "--version") == 0)
        return command_print_version("dumpi");
    if (strcmp(argv[1], "help") != 0 && strcmp(argv[1], "--help") != 0 && strcmp(argv[1], "-h") != 0)
        return dispatch(argc - 1, argv + 1);
    if (argc == 2)
        return print_overview(output_standard(), STATUS_SUCCESS);
    char help[] = "--help";
    return dispatch(2, (char *[]){argv[2], help, NULL});
}
