#include "run/launcher.h"

#include "container/launch.h"
#include "lib/path.h"
#include "lib/words.h"
#include "run/slurm.h"
#include <stdlib.h>
#include <string.h>

static const char *const submitters[] = {"sbatch", "qsub", "bsub", NULL};

static bool is_launcher_name(const char *name) {
    return launch_is_launcher(name) || words_contain(submitters, name);
}

/* A site may have a link of any name. */
static bool is_launcher(const char *word) {
    char *program = path_of_program(word);
    bool is_one = is_launcher_name(path_base(word)) || (program && is_launcher_name(path_base(program)));
    free(program);
    return is_one;
}

int launcher_position(char *const *command) {
    static const char *const wrappers[] = {"env",    "timeout", "time",    "nice",   "nohup", "stdbuf",
                                           "setsid", "taskset", "numactl", "salloc", NULL};
    bool wrapped = words_contain(wrappers, path_base(command[0]));
    for (int i = 0; command[i] && (i == 0 || wrapped); i++)
        if ((i == 0 || !strchr(command[i], '=')) && is_launcher(command[i]))
            return i;
    return -1;
}

bool launcher_is_in_script(char *const *command) {
    int at = launcher_position(command);
    return at < 0 || words_contain(submitters, path_base(command[at]));
}

bool launcher_returns_early(char *const *command) {
    static const char *const of_flux[] = {"submit", "bulksubmit", "batch", NULL};
    static const char *const waits[] = {"--wait", "--watch", "-K", "-I", NULL};
    int at = launcher_position(command);
    if (at < 0)
        return false;
    const char *name = path_base(command[at]);
    if (strcmp(name, "sbatch") == 0)
        return !slurm_waits(command + at);
    bool submits = words_contain(submitters, name) ||
                   (strcmp(name, "flux") == 0 && command[at + 1] && words_contain(of_flux, command[at + 1]));
    while (submits && command[++at])
        submits = !words_contain(waits, command[at]);
    return submits;
}

long launcher_own_rank(void) {
    /* In the shell of `srun --pty`, only a launcher that is started there makes ranks. Hydra and Flux share
     * PMI_RANK with Slurm. */
    bool has_inner_launcher =
        getenv("OMPI_COMM_WORLD_RANK") || getenv("MPI_LOCALRANKID") || getenv("FLUX_TASK_RANK");
    return !has_inner_launcher && slurm_is_in_shell() ? -1 : launch_own_place().rank;
}
