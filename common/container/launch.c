#include "container/launch.h"

#include "base/compiler.h"
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static long number_in(const char *variable) {
    const char *text = variable ? getenv(variable) : NULL;
    if (!text)
        return -1;
    char *end;
    long number = strtol(text, &end, 10);
    return end > text && !*end && number >= 0 ? number : -1;
}

launch_place launch_own_place(void) {
    /* Slurm gives a rank to batch scripts and interactive shells too. They have no step, or a huge one. */
    long step = number_in("SLURM_STEP_ID");
    const char *slurm_rank = step >= 0 && step < INT32_MAX ? "SLURM_PROCID" : NULL;
    /* The innermost launcher first. */
    const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                        {"PMI_RANK", "PMI_SIZE"},
                                        {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                        {"JSM_NAMESPACE_RANK", "JSM_NAMESPACE_SIZE"},
                                        {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"},
                                        {"PALS_RANKID", NULL},
                                        {"ALPS_APP_PE", NULL},
                                        {slurm_rank, "SLURM_STEP_NUM_TASKS"},
                                        {"PMIX_RANK", NULL}};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (number_in(variables[i][0]) >= 0)
            return (launch_place){number_in(variables[i][0]), number_in(variables[i][1])};
    return (launch_place){-1, -1};
}

bool launch_is_launcher(const char *name) {
    static const char *const names[] = {"orterun", "prterun", "prte",  "prun",  "oshrun", "shmemrun",
                                        "srun",    "aprun",   "jsrun", "ibrun", "flux"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    /* Distributions add ".openmpi" or "-mpich" to these. */
    return strncmp(name, "mpirun", strlen("mpirun")) == 0 || strncmp(name, "mpiexec", strlen("mpiexec")) == 0;
}
