/* dumpi-mpi: process 0 runs a command as dumpi does, and the others share its tasks. */
#include "command/commands.h"
#include "frame/message.h"
#include "frame/program.h"
#include "frame/replica.h"
#include "launch/launcher.h"
#include "mpi/world.h"
#include <signal.h>
#include <string.h>

static const program dumpi_mpi = {
    .name = "dumpi-mpi",
    .description =
        "Spreads a command of dumpi over the processes of an MPI job.\n"
        "It is for runs that are too large for one machine. Options, results and exit status are those\n"
        "of dumpi. All processes must see the trace and the output under the same paths.\n",
    .examples = "  mpirun -np 64 dumpi-mpi stats traces\n"
                "  srun --kill-on-bad-exit -N 16 dumpi-mpi pack traces -o archive/\n",
    .commands = (const command *const[]){&stats_command, &matrix_command, &check_command, &recover_command,
                                         &flatten_command, &pack_command, &unpack_command, NULL},
};

/* MPI may not start on a login node, where people read the help. */
static bool needs_no_mpi(int argc, char **argv) {
    static const char *const questions[] = {"--help", "-h", "--version", NULL};
    bool asks = argc < 2 || strcmp(argv[1], "help") == 0;
    for (int i = 1; i < argc; i++)
        asks |= words_contain(questions, argv[i]);
    return asks && launcher_own_rank() < 0;
}

int main(int argc, char **argv) {
    if (!needs_no_mpi(argc, argv))
        world_join();
    if (!task_own_process())
        return program_main(&dumpi_mpi, argc, argv);
    (void)signal(SIGXFSZ, SIG_IGN);
    task_serve();
    replica_close();
    world_leave();
    return STATUS_SUCCESS;
}
