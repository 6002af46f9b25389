#include "lib/command.h"
#include "container/launch.h"
#include "lib/message.h"
#include "lib/path.h"
#include "run/forward.h"
#include "run/job.h"
#include "run/launcher.h"
#include "run/no_trace.h"
#include "run/outcome.h"
#include "run/watcher.h"
#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static char *new_token(void) {
    uint64_t number;
    if (getrandom(&number, sizeof number, GRND_NONBLOCK) != sizeof number)
        number = (uint64_t)time(NULL) << 32 | (uint32_t)getpid();
    return memory_printf("%016" PRIx64, number);
}

/* Ranks may start in other directories. `path` is NULL to keep the variable's value, if it has one. */
static void export_path(const char *variable, const char *path, const char *name_in_directory) {
    path = path ? path : getenv(variable);
    if (!path || !*path)
        return;
    char *absolute = path_absolute(path);
    char *value = memory_printf("%s%s", absolute, path_has_suffix(absolute, "/") ? name_in_directory : "");
    setenv(variable, value, 1);
    free(value);
    free(absolute);
}

static bool is_readable_conf(const char *path) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISDIR(about.st_mode))
        errno = EISDIR;
    else if (access(path, R_OK) == 0)
        return true;
    message_say("cannot read the configuration %s: %s", path, strerror(errno));
    return false;
}

static int run_rank(char **words_of_job, preload *tracer, const char *token, long rank) {
    /* With another `dumpi run` around the launcher, that one tidies up. */
    notes heard = {.fd = -1};
    if (!getenv(LAUNCH_NOTES_VARIABLE))
        notes_create(&heard, token);
    char *program = path_of_program(words_of_job[0]);
    watcher_start(&heard, tracer, words_of_job, rank == 0 && program);
    free(program);
    int status = job_exec(words_of_job);
    notes_free(&heard);
    preload_release(tracer);
    return status;
}

static int run_job(char **words_of_job, preload *tracer, const char *token, bool wants_stats) {
    /* A submitted job starts when this process and its notes are gone, and needs the tracer's link then. */
    bool only_submits = launcher_returns_early(words_of_job);
    notes heard = {.fd = -1};
    if (!only_submits)
        notes_create(&heard, token);
    setenv(LAUNCH_TOKEN_VARIABLE, token, 1);
    if (launcher_is_in_script(words_of_job))
        setenv(LAUNCH_FORWARD_VARIABLE, tracer->entry, 1);
    else
        unsetenv(LAUNCH_FORWARD_VARIABLE);
    words forwarding = forward_environment(words_of_job, tracer->entry);
    int wait_status;
    bool started = job_run(forwarding.items, &wait_status);
    words_free(&forwarding);
    notes_unlink(&heard);
    bool is_submitted = only_submits && wait_status == 0;
    tracer->is_link &= !is_submitted;
    preload_release(tracer);
    /* From here on nothing may change the status but the user's own signal. */
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGPIPE, SIG_IGN);
    job_release();
    notes_read_last(&heard);
    if (is_submitted)
        no_trace_explain_submission(words_of_job);
    else if (started && !only_submits)
        outcome_of_job(&heard, token, words_of_job, wait_status, wants_stats);
    notes_free(&heard);
    return job_mirror(wait_status);
}

static int run_main(const command *self, int argc, char **argv) {
    const char *fileroot = NULL, *conf = NULL, *library = NULL, *no_stats = NULL, *profile = NULL,
               *sample = NULL;
    const command_option options[] = {
        {"output", 'o', "FILEROOT", "start the files' names with this, as in traces/app", &fileroot},
        {"conf", 'c', "CONF", "read this file in place of ./dumpi.conf", &conf},
        {"profile", 0, NULL, "keep only totals, in space that does not grow with the run", &profile},
        {"sample", 0, NULL, "also record which functions run between the MPI calls", &sample},
        {"library", 0, "PATH", "preload this libdumpi, such as that of another installation", &library},
        {"no-stats", 0, NULL, "do not end with the top lines of 'dumpi stats'", &no_stats},
        {0}};
    char **words_of_job = command_parse(self, options, argc, argv);
    if (!words_of_job[0])
        command_misused(self, "name a command to trace, as in 'dumpi run -- mpirun -n 4 ./app'");
    if (fileroot && !*fileroot)
        command_misused(self, "-o needs a value");
    if (conf && !is_readable_conf(conf))
        return STATUS_FAILURE;
    export_path("DUMPI_FILEROOT", fileroot, "dumpi");
    export_path("DUMPI_CONF", conf, "");
    if (profile)
        setenv("DUMPI_MODE", "profile", 1);
    if (sample)
        setenv("DUMPI_SAMPLING", "enable", 1);

    long rank = launcher_position(words_of_job) < 0 ? launcher_own_rank() : -1;
    char *token = new_token();
    preload tracer;
    int status = STATUS_FAILURE;
    if (preload_set(&tracer, library, token, rank < 0))
        status = rank < 0 ? run_job(words_of_job, &tracer, token, !no_stats)
                          : run_rank(words_of_job, &tracer, token, rank);
    free(token);
    return status;
}

const command run_command = {
    .name = "run",
    .summary = "trace a job",
    .operands = "-- COMMAND...",
    .description = "Runs COMMAND with the tracer preloaded, and exits as it does. Afterwards it recovers\n"
                   "the trace if the job died, and says where the trace is or why there is none.\n"
                   "Any key of dumpi.conf can be given as DUMPI_<KEY> in the environment.\n",
    .examples = "  dumpi run -- mpirun -n 4 ./app\n"
                "  dumpi run --profile -- mpirun -n 4 ./app\n"
                "  dumpi run --sample -- mpirun -n 4 ./app\n"
                "  DUMPI_FORMAT=packed dumpi run -o traces/app -- mpirun -n 4 ./app\n"
                "  srun dumpi run -o traces/app -- ./app\n",
    .wraps_command = true,
    .main = run_main,
};
