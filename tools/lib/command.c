#include "lib/command.h"

#include "lib/memory.h"
#include "lib/message.h"
#include "lib/output.h"
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_OPTIONS = 32, HELP_COLUMN = 28 };
enum { CODE_HELP = 'h', CODE_VERSION = 256, CODE_FIRST_LONG };

void command_misused(const command *self, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = memory_vprintf(format, args);
    va_end(args);
    message_say("%s; see 'dumpi %s --help'", text, self->name);
    free(text);
    exit(STATUS_USAGE);
}

int command_print_version(const char *program) {
    output out = output_standard();
    output_printf(&out, "%s %s\n", program, DUMPI_RELEASE);
    return output_finish(&out, STATUS_SUCCESS);
}

static void print_option(output *out, const command_option *option) {
    char *usage =
        memory_printf("  %c%c%c --%s %s", option->letter ? '-' : ' ', option->letter ? option->letter : ' ',
                      option->letter ? ',' : ' ', option->name, option->value_name ? option->value_name : "");
    if (strlen(usage) < HELP_COLUMN)
        output_printf(out, "%-*s%s\n", HELP_COLUMN, usage, option->help);
    else
        output_printf(out, "%s\n%*s%s\n", usage, HELP_COLUMN, "", option->help);
    free(usage);
}

static int print_help(const command *self, const command_option *options) {
    output out = output_standard();
    output_printf(&out, "Usage: dumpi %s [OPTIONS] %s\n\n%s", self->name, self->operands, self->description);
    if (strstr(self->operands, "TRACE"))
        output_text(
            &out, "TRACE is a .meta file, one rank's .bin file, or the directory or FILEROOT of one run.\n");
    output_text(&out, "\nOptions:\n");
    for (; options->name; options++)
        print_option(&out, options);
    print_option(&out, &(command_option){.name = "help", .letter = 'h', .help = "show this help"});
    output_printf(&out, "\nExamples:\n%s", self->examples);
    return output_finish(&out, STATUS_SUCCESS);
}

static int code_of(const command_option *options, int index) {
    return options[index].letter ? options[index].letter : CODE_FIRST_LONG + index;
}

static _Noreturn void reject_option(const command *self, int code, const char *word) {
    if (code == ':')
        command_misused(self, "%s needs a value", word);
    if (optopt && strncmp(word, "--", 2) == 0 && strchr(word, '='))
        command_misused(self, "%.*s takes no value", (int)strcspn(word, "="), word);
    if (optopt)
        command_misused(self, "unknown option -%c", optopt);
    command_misused(self, "unknown option %s", word);
}

char **command_parse(const command *self, const command_option *options, int argc, char **argv) {
    struct option names[MOST_OPTIONS + 3] = {{"help", no_argument, NULL, CODE_HELP},
                                             {"version", no_argument, NULL, CODE_VERSION}};
    char letters[2 * MOST_OPTIONS + 4] = "+:h", *next_letter = letters + strlen(letters);
    int count = 0;
    for (; count < MOST_OPTIONS && options[count].name; count++) {
        const command_option *option = &options[count];
        int has_value = option->value_name ? required_argument : no_argument;
        names[2 + count] = (struct option){option->name, has_value, NULL, code_of(options, count)};
        if (option->letter)
            *next_letter++ = option->letter;
        if (option->letter && option->value_name)
            *next_letter++ = ':';
    }
    for (int code; (code = getopt_long(argc, argv, letters + !self->wraps_command, names, NULL)) != -1;) {
        if (code == CODE_HELP)
            exit(print_help(self, options));
        if (code == CODE_VERSION)
            exit(command_print_version("dumpi"));
        int index = 0;
        while (index < count && code_of(options, index) != code)
            index++;
        if (index == count)
            reject_option(self, code, argv[optind - 1]);
        *options[index].value = options[index].value_name ? optarg : "";
    }
    return argv + optind;
}

const char *command_parse_trace(const command *self, const command_option *options, int argc, char **argv) {
    char **operands = command_parse(self, options, argc, argv);
    if (!operands[0])
        command_misused(self, "name a trace: a .meta file, a .bin file or a directory");
    if (operands[1])
        command_misused(self, "name one trace, not both %s and %s (a .meta file stands for all its ranks)",
                        operands[0], operands[1]);
    return operands[0];
}

int command_choice(const command *self, const char *option, const char *choices, const char *value) {
    if (!value)
        return 0;
    const char *choice = choices;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (length == strlen(value) && memcmp(choice, value, length) == 0)
            return index;
        choice += length + (choice[length] == '|');
    }
    command_misused(self, "--%s takes %s, not '%s'", option, choices, value);
}

unsigned command_choices(const command *self, const char *option, const char *choices, const char *list) {
    unsigned chosen = 0;
    for (const char *next = list; next; next = strchr(next, ',') ? strchr(next, ',') + 1 : NULL) {
        char value[64];
        (void)snprintf(value, sizeof value, "%.*s", (int)strcspn(next, ","), next);
        chosen |= 1U << command_choice(self, option, choices, value);
    }
    return chosen;
}
