#include "cli/program.h"

#include "lib/message.h"
#include "lib/output.h"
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

/* How many letters must be added, removed, changed or swapped, if that is below `limit`; else `limit`. */
static unsigned edits_between(const char *one, const char *other, unsigned limit) {
    for (; *one && *one == *other; one++)
        other++;
    if (!limit || (!*one && !*other))
        return 0;
    size_t swapped = *one && *other && one[0] == other[1] && one[1] == other[0] ? 2 : 0;
    const size_t skips[][2] = {
        {*one != 0, 0}, {0, *other != 0}, {*one != 0, *other != 0}, {swapped, swapped}};
    unsigned fewest = limit;
    for (size_t i = 0; i < COUNT_OF(skips) && fewest > 1; i++)
        if (skips[i][0] || skips[i][1])
            fewest = 1 + edits_between(one + skips[i][0], other + skips[i][1], fewest - 1);
    return fewest;
}

/* NULL unless a command begins with the word or is a slip of the hand away from it. */
static const char *likeliest_name(const program *self, const char *word) {
    const char *best = NULL;
    unsigned fewest = strlen(word) > 4 ? 3 : 2;
    for (const command *const *next = self->commands; *next; next++) {
        bool is_start = strlen(word) > 2 && strncmp((*next)->name, word, strlen(word)) == 0;
        unsigned edits = is_start ? 0 : edits_between(word, (*next)->name, fewest);
        if (edits < fewest) {
            fewest = edits;
            best = (*next)->name;
        }
    }
    return best;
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
    const char *meant = likeliest_name(self, argv[0]);
    if (meant)
        message_say("unknown command '%s'; did you mean '%s'?", argv[0], meant);
    else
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
