#include "cli/commands.h"
#include "cli/program.h"
#include "convert/import.h"
#include <stddef.h>

static const program dumpi = {
    .name = "dumpi",
    .description = "Traces MPI programs and reads their traces.\n",
    .examples = "  dumpi run -o traces/app -- mpirun -n 4 ./app\n"
                "  dumpi info traces\n",
    .commands =
        (const command *const[]){&run_command, &info_command, &dump_command, &stats_command, &matrix_command,
                                 &waits_command, &report_command, &compare_command, &check_command,
                                 &recover_command, &hang_command, &flatten_command, &replay_command,
                                 &convert_command, &pack_command, &unpack_command, NULL},
};

int main(int argc, char **argv) {
    run_input_on_foreign(import_advise);
    return program_main(&dumpi, argc, argv);
}
