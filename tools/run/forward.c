#include "run/forward.h"

#include "lib/path.h"
#include "run/launcher.h"
#include "run/open_mpi.h"
#include "run/preload.h"
#include "run/slurm.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static words variables_to_forward(void) {
    words names = {0};
    words_add(&names, "LD_PRELOAD");
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "DUMPI_", strlen("DUMPI_")) == 0)
            words_take(&names, memory_printf("%.*s", (int)strcspn(*entry, "="), *entry));
    return names;
}

static bool has_hydra_filter(const words *command, size_t launcher) {
    static const char *const options[] = {"envnone", "genvnone", "envlist", "genvlist", NULL};
    static const char *const variables[] = {"HYDRA_ENV", "I_MPI_HYDRA_ENV", NULL};
    for (size_t i = launcher + 1; i < command->count; i++)
        if (command->items[i][0] == '-' &&
            words_contain(options, command->items[i] + strspn(command->items[i], "-")))
            return true;
    const char *name = path_base(command->items[launcher]);
    for (const char *const *variable = variables; *variable && strncmp(name, "mpi", strlen("mpi")) == 0;
         variable++) {
        const char *value = getenv(*variable);
        if (value && strcmp(value, "all") != 0)
            return true;
    }
    return false;
}

/* Hydra is the launcher of the MPICH family. It refuses a variable that is given twice. */
static void forward_for_hydra(words *command, size_t launcher, const words *names) {
    static const char *const options[] = {"-genv", "--genv", NULL};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        bool is_given = false;
        for (size_t at = launcher + 1; at + 1 < command->count; at++)
            is_given |=
                words_contain(options, command->items[at]) &&
                (strcmp(command->items[at + 1], name) == 0 || words_assigns(command->items[at + 1], name));
        if (is_given)
            continue;
        words_insert(command, launcher + 1, "-genv");
        words_insert(command, launcher + 2, name);
        words_insert(command, launcher + 3, getenv(name));
    }
}

/* Flux applies its rules in their order. */
static void forward_for_flux(words *command, size_t launcher) {
    static const char *const removers[] = {"--env=-", "--env-remove=", NULL};
    size_t last = 0;
    for (size_t i = launcher + 1; i < command->count; i++)
        for (const char *const *start = removers; *start; start++)
            if (strncmp(command->items[i], *start, strlen(*start)) == 0)
                last = i;
    if (last) {
        words_insert(command, last + 1, "--env=LD_PRELOAD");
        words_insert(command, last + 2, "--env=DUMPI_*");
    }
}

words forward_environment(char *const *command, const char *tracer) {
    words changed = {0}, names = variables_to_forward();
    for (int i = 0; command[i]; i++)
        words_add(&changed, command[i]);
    preload_keep_in_command(&changed, tracer);
    /* Also for an srun inside a script. */
    slurm_forward_by_variables(&names, tracer);
    int found = launcher_position(command);
    size_t launcher = found < 0 ? 0 : (size_t)found;
    const char *name = path_base(command[launcher]);
    if (strcmp(name, "srun") == 0 || strcmp(name, "sbatch") == 0)
        slurm_forward_by_options(&changed, launcher, &names, tracer);
    else if (strcmp(name, "flux") == 0)
        forward_for_flux(&changed, launcher);
    else if (found >= 0 && !open_mpi_forward(&changed, launcher, &names, tracer) &&
             has_hydra_filter(&changed, launcher))
        forward_for_hydra(&changed, launcher, &names);
    words_free(&names);
    return changed;
}
