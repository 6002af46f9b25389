/* dumpi-mpi: process 0 runs a command as dumpi does, and the others share its loops. */
#include "cli/commands.h"
#include "cli/mpi/world.h"
#include "cli/program.h"
#include "container/launch.h"
#include "lib/message.h"
#include "pass/loop.h"
#include <signal.h>
#include <string.h>
#include <unistd.h>

static const program dumpi_mpi = {
    .name = "dumpi-mpi",
    .description =
        "Spreads a command of dumpi over the processes of an MPI job.\n"
        "It is for runs that are too large for one machine. Options, results and exit status are those\n"
        "of dumpi. All processes must see the trace and the output under the same paths.\n",
    .examples = "  mpirun -np 64 dumpi-mpi stats traces\n"
                "  srun --kill-on-bad-exit -N 16 dumpi-mpi pack traces -o archive/\n",
    .commands =
        (const command *const[]){&stats_command, &matrix_command, &check_command, &recover_command,
                                 &flatten_command, &convert_command, &pack_command, &unpack_command, NULL},
};

/* MPI may not start on a login node, where people read the help, so that does without. */
static bool asks_for_help(int argc, char **argv) {
    static const char *const questions[] = {"--help", "-h", "--version", NULL};
    bool asks = argc < 2 || strcmp(argv[1], "help") == 0;
    for (int i = 1; i < argc; i++)
        asks |= words_contain(questions, argv[i]);
    return asks;
}

/* The launcher of another MPI starts each process as a job of its own, and each would do all the work. */
static int refuse_foreign_launcher(long launched_as) {
    if (launched_as == 1)
        message_say("the launcher has not joined the processes; use that of the MPI that dumpi-mpi was built "
                    "with, or the dumpi-mpi in lib/dumpi/ for this one");
    return STATUS_FAILURE;
}

static void linger_and_die(int number) {
    enum { LINGER_SECONDS = 5 };
    sleep(LINGER_SECONDS);
    (void)raise(number);
}

/* A launcher hands a signal to all processes, and may kill the rest as soon as one has died. The leader must
 * be that one, since it first removes the unfinished output. */
static void die_after_leader(void) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    struct sigaction before, action = {.sa_handler = linger_and_die, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[i], &action, NULL);
}

static int work(void) {
    (void)signal(SIGXFSZ, SIG_IGN);
    die_after_leader();
    loop_serve();
    world_leave();
    return STATUS_SUCCESS;
}

int main(int argc, char **argv) {
    /* MPI may set the launchers' variables itself. */
    long launched_as = launch_own_place().rank;
    if (launched_as >= 0 || !asks_for_help(argc, argv))
        world_join();
    if (team_size() == 1 && launched_as > 0)
        return refuse_foreign_launcher(launched_as);
    return team_own_process() ? work() : program_main(&dumpi_mpi, argc, argv);
}
