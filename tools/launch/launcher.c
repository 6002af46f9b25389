#include "launch/launcher.h"

#include "basics/output.h"
#include "basics/path.h"
#include "launch/preload.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LIST_PARAMETER "mca_base_env_list"
#define LIST_VARIABLE "OMPI_MCA_" LIST_PARAMETER

static bool is_launcher(const char *word) {
    static const char *const names[] = {"orterun", "prterun", "oshrun", "srun", "aprun",
                                        "jsrun",   "ibrun",   "flux",   NULL};
    /* Distributions add ".openmpi" or "-mpich" to the first two. */
    const char *base = path_base(word);
    return strncmp(base, "mpirun", strlen("mpirun")) == 0 ||
           strncmp(base, "mpiexec", strlen("mpiexec")) == 0 || words_contain(names, base);
}

int launcher_position(char *const *command) {
    static const char *const wrappers[] = {"env",    "timeout", "time",    "nice",    "nohup",
                                           "stdbuf", "setsid",  "taskset", "numactl", NULL};
    bool wrapped = words_contain(wrappers, path_base(command[0]));
    for (int i = 0; command[i] && (i == 0 || wrapped); i++)
        if ((i == 0 || !strchr(command[i], '=')) && is_launcher(command[i]))
            return i;
    return -1;
}

/* The directory of Open MPI's launcher, or NULL for any other, which forwards the environment by itself. */
static char *open_mpi_directory(const char *word) {
    static const char *const own_names[] = {"orterun",        "prterun",         "prte",
                                            "mpirun.openmpi", "mpiexec.openmpi", NULL};
    static const char *const common_names[] = {"mpirun", "mpiexec", NULL};
    char *program = path_of_program(word);
    if (!program)
        return NULL;
    char *directory = path_directory(program), *sibling = memory_printf("%s/ompi_info", directory);
    if (!words_contain(own_names, path_base(program)) &&
        !(words_contain(common_names, path_base(program)) && access(sibling, X_OK) == 0)) {
        free(directory);
        directory = NULL;
    }
    free(sibling);
    free(program);
    return directory;
}

static words variables_to_forward(void) {
    words names = {0};
    words_add(&names, "LD_PRELOAD");
    for (char **entry = environ; *entry; entry++)
        if (strncmp(*entry, "DUMPI_", strlen("DUMPI_")) == 0)
            words_take(&names, memory_printf("%.*s", (int)strcspn(*entry, "="), *entry));
    return names;
}

static char *list_in_file(const char *directory, const char *name) {
    char *path = memory_printf("%s/%s", directory, name), *line = NULL, *list = NULL;
    FILE *file = fopen(path, "re");
    for (size_t capacity = 0; file && !list && getline(&line, &capacity, file) > 0;) {
        int value = 0;
        if (sscanf(line, " " LIST_PARAMETER " = %n", &value) == 0 && value)
            list = memory_printf("%.*s", (int)strcspn(line + value, "\r\n"), line + value);
    }
    if (file)
        (void)fclose(file);
    free(line);
    free(path);
    return list;
}

/* The list of variables that the environment or a parameter file tells Open MPI to forward, or NULL. */
static char *configured_list(const char *launcher_directory) {
    const char *set = getenv(LIST_VARIABLE), *home = getenv("HOME");
    char *list = set ? memory_copy_text(set) : NULL;
    if (!list && home)
        list = list_in_file(home, ".openmpi/mca-params.conf");
    if (!list)
        list = list_in_file(launcher_directory, "../etc/openmpi-mca-params.conf");
    if (!list && strcmp(launcher_directory, "/usr/bin") == 0)
        list = list_in_file("/etc/openmpi", "openmpi-mca-params.conf");
    return list;
}

/* Frees `list`. */
static char *extended_list(char *list, const words *names) {
    const char *delimiter = getenv(LIST_VARIABLE "_delimiter");
    for (size_t i = 0; i < names->count; i++) {
        char *longer = memory_printf("%s%s%s", list,
                                     !*list      ? ""
                                     : delimiter ? delimiter
                                                 : ";",
                                     names->items[i]);
        free(list);
        list = longer;
    }
    return list;
}

/* Open MPI refuses -x beside its list, so extend the list if there is one. */
static bool forward_by_list(words *command, size_t launcher, const char *directory, const words *names) {
    for (size_t i = launcher + 1; i + 1 < command->count; i++) {
        if (strcmp(command->items[i], LIST_PARAMETER) == 0) {
            command->items[i + 1] = extended_list(command->items[i + 1], names);
            return true;
        }
    }
    char *list = configured_list(directory);
    if (!list)
        return false;
    list = extended_list(list, names);
    setenv(LIST_VARIABLE, list, 1);
    free(list);
    return true;
}

static void forward_by_options(words *command, size_t launcher, const words *names) {
    words changed = {0};
    for (size_t i = 0; i < command->count; i++) {
        words_add(&changed, command->items[i]);
        bool starts_context = i == launcher || (i > launcher && strcmp(command->items[i], ":") == 0);
        for (size_t name = 0; starts_context && name < names->count; name++) {
            words_add(&changed, "-x");
            words_add(&changed, names->items[name]);
        }
    }
    words_free(command);
    *command = changed;
}

/* An LD_PRELOAD on the launcher's command line would replace ours. */
static char *with_tracer_kept(char *const *command, int at, const char *tracer) {
    static const char *const options[] = {"-x", "--x", "-env", "-genv", "--env", "--genv", NULL};
    const char assignment[] = "LD_PRELOAD=";
    if (at >= 2 && strcmp(command[at - 1], "LD_PRELOAD") == 0 && words_contain(options + 2, command[at - 2]))
        return preload_list_with(command[at], tracer);
    if (at < 1 || strncmp(command[at], assignment, strlen(assignment)) != 0 ||
        !(words_contain(options, command[at - 1]) || strcmp(path_base(command[at - 1]), "env") == 0))
        return memory_copy_text(command[at]);
    char *list = preload_list_with(command[at] + strlen(assignment), tracer);
    char *word = memory_printf("%s%s", assignment, list);
    free(list);
    return word;
}

words launcher_forward_environment(char *const *command, const char *tracer) {
    words changed = {0};
    for (int i = 0; command[i]; i++)
        words_take(&changed, with_tracer_kept(command, i, tracer));
    int launcher = launcher_position(command);
    char *directory = launcher < 0 ? NULL : open_mpi_directory(command[launcher]);
    if (directory) {
        words names = variables_to_forward();
        if (!forward_by_list(&changed, (size_t)launcher, directory, &names))
            forward_by_options(&changed, (size_t)launcher, &names);
        words_free(&names);
    }
    free(directory);
    return changed;
}
