#include "run/no_trace.h"

#include "lib/message.h"
#include "lib/path.h"
#include "run/binary.h"
#include "run/launcher.h"
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char *obstacle_in(const char *word) {
    char *program = path_of_program(word);
    if (!program) /* launchers also look in the working directory */
        program = strchr(word, '/') ? NULL : realpath(word, NULL);
    binary_kind kind = program && !strstr(path_base(program), ".so") ? binary_kind_of(program) : BINARY_OTHER;
    free(program);
    if (kind == BINARY_STATIC)
        return "is a static binary, into which no library can be preloaded; link it with libdumpi.a";
    if (kind == BINARY_PRIVILEGED)
        return "runs as another user or group, so LD_PRELOAD is ignored; link it with -ldumpi";
    return kind == BINARY_FOREIGN ? "is built for another architecture than this dumpi" : NULL;
}

static bool blame_a_program(char *const *command) {
    for (int i = launcher_position(command) + 1; command[i]; i++) {
        const char *obstacle = obstacle_in(command[i]);
        if (obstacle) {
            message_say("no trace: %s %s", command[i], obstacle);
            return true;
        }
    }
    return false;
}

static void blame_the_job(char *const *command, int wait_status) {
    int launcher = launcher_position(command);
    const char *name = command[launcher < 0 ? 0 : launcher];
    if (WIFSIGNALED(wait_status))
        message_say("no trace: no MPI call was seen before %s died of signal %d (%s)", name,
                    WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
    else if (WEXITSTATUS(wait_status))
        message_say("no trace: no MPI call was seen before %s failed with status %d", name,
                    WEXITSTATUS(wait_status));
    else
        message_say(
            "no trace: no MPI call was seen. Either the program uses no MPI, or MPI is linked into it "
            "statically (link libdumpi.a too), or LD_PRELOAD did not reach it");
    if (launcher >= 0 && !wait_status)
        message_say("if no rank ran on this host, look for the trace under the job's fileroot on theirs");
}

void no_trace_explain_submission(char *const *command) {
    const char *name = path_base(command[launcher_position(command)]), *fileroot = getenv("DUMPI_FILEROOT");
    message_say("the job is traced when it runs%s, and leaves its files %s%s%s",
                strcmp(name, "qsub") == 0 ? ", if it inherits the environment as with 'qsub -V'" : "",
                fileroot ? "as " : "where dumpi.conf says, or else in its working directory",
                fileroot ? path_shortened(fileroot) : "", fileroot ? "-*" : "");
    message_say("if it is killed, 'dumpi recover' finishes them; a 'dumpi run' inside its script does that "
                "by itself");
}

void no_trace_explain(const notes *heard, char *const *command, int wait_status) {
    for (size_t i = 0; i < heard->excuses.count; i++)
        message_say("no trace: %s", heard->excuses.items[i]);
    if (heard->excuses.count || heard->said.count)
        return;
    if (heard->callers.count)
        message_say("no trace: %s called MPI but never initialised it", heard->callers.items[0]);
    else if (!blame_a_program(command))
        blame_the_job(command, wait_status);
}
