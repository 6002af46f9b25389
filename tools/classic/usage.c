#include "classic/usage.h"

#include "lib/command.h"
#include "lib/message.h"
#include "lib/output.h"
#include "lib/threads.h"
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void usage_begin(const usage *tool) {
    message_set_program(tool->program);
    (void)signal(SIGXFSZ, SIG_IGN);
}

static _Noreturn void exit_with_text(const usage *tool, int fd, int status) {
    output out = output_to(fd, "standard output");
    output_text(&out, tool->text);
    exit(output_finish(&out, status));
}

static void choose_jobs(const usage *tool, const char *text) {
    unsigned jobs = threads_parse(text);
    if (!jobs) {
        message_say("--jobs takes a positive number, not '%s'", text);
        exit(tool->wrong_status);
    }
    threads_choose(jobs);
}

bool usage_handle(const usage *tool, int code) {
    if (code == CODE_VERSION)
        exit(command_print_version(tool->program));
    if (code == CODE_HELP)
        exit_with_text(tool, STDOUT_FILENO, STATUS_SUCCESS);
    if (code == 'h' || code == '?')
        exit_with_text(tool, STDERR_FILENO, code == 'h' ? tool->help_status : tool->wrong_status);
    if (code == CODE_JOBS)
        choose_jobs(tool, optarg);
    return code == CODE_JOBS;
}
