#include "run/open_mpi.h"

#include "base/file.h"
#include "lib/output.h"
#include "lib/path.h"
#include "run/preload.h"
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define LIST_PARAMETER "mca_base_env_list"
#define LIST_VARIABLE "OMPI_MCA_" LIST_PARAMETER

/* Open MPI 5's launcher under its own names. It takes no parameters of Open MPI's then. */
static const char *const prte_names[] = {"prterun", "prte", "prun", NULL};

/* The directory of Open MPI's launcher, or NULL for any other. */
static char *launcher_directory_of(const char *word) {
    static const char *const own_names[] = {"orterun", "mpirun.openmpi", "mpiexec.openmpi", NULL};
    char *program = path_of_program(word);
    if (!program)
        return NULL;
    const char *name = path_base(program);
    size_t common = strncmp(name, "mpirun", strlen("mpirun")) == 0     ? strlen("mpirun")
                    : strncmp(name, "mpiexec", strlen("mpiexec")) == 0 ? strlen("mpiexec")
                                                                       : 0;
    char *directory = path_directory(program),
         *sibling = memory_printf("%s/ompi_info%s", directory, name + common);
    if (!words_contain(own_names, name) && !words_contain(prte_names, name) &&
        !(common && access(sibling, X_OK) == 0)) {
        free(directory);
        directory = NULL;
    }
    free(sibling);
    free(program);
    return directory;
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

static bool is_set_in_context(const words *command, size_t first, const char *name) {
    static const char *const options[] = {"-x", "--x", NULL};
    for (size_t i = first; i + 1 < command->count && strcmp(command->items[i], ":") != 0; i++)
        if (words_contain(options, command->items[i]) && words_assigns(command->items[i + 1], name))
            return true;
    return false;
}

/* For one program of the job. Of two options for one variable, Open MPI 5 takes the first. */
static void add_options(words *command, size_t first, const words *names) {
    for (size_t i = names->count; i-- > 0;) {
        if (!is_set_in_context(command, first, names->items[i])) {
            words_insert(command, first, "-x");
            words_insert(command, first + 1, names->items[i]);
        }
    }
}

/* The launcher splits a line at spaces, and knows no quotes. Without `names`, no options are added. */
static void copy_app_line(char *line, output *copy, const words *names, const char *tracer) {
    words context = {0};
    line[strcspn(line, "\n")] = '\0';
    const char *start = line + strspn(line, " \t\r");
    bool is_program = *start && *start != '#' && strncmp(start, "//", 2) != 0;
    for (const char *word; (word = strsep(&line, " \t"));)
        if (*word)
            words_add(&context, word);
    preload_keep_in_command(&context, tracer);
    if (is_program && names)
        add_options(&context, 0, names);
    for (size_t i = 0; i < context.count; i++)
        output_printf(copy, "%s%s", i ? " " : "", context.items[i]);
    output_char(copy, '\n');
    words_free(&context);
}

/* Returns the path of a changed copy, which lasts as long as this process, also across exec; or NULL. */
static char *copy_app_file(const char *path, const words *names, const char *tracer) {
    static int fd = -1;
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    output copy = output_in_memory();
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;)
        copy_app_line(line, &copy, names, tracer);
    free(line);
    (void)fclose(file);
    if (fd >= 0)
        close(fd);
    fd = memfd_create("app", 0);
    bool is_written =
        fd >= 0 && output_length(&copy) && file_write_at(fd, 0, copy.start, output_length(&copy));
    output_free(&copy);
    return is_written ? memory_printf("/proc/%ld/fd/%d", (long)getpid(), fd) : NULL;
}

/* With a file of programs, Open MPI 4 ignores -x on the command line. False if there is no such file. */
static bool forward_by_app_file(words *command, size_t launcher, const words *names, const char *tracer) {
    static const char *const options[] = {"-app", "--app", NULL};
    for (size_t i = launcher + 1; i + 1 < command->count; i++) {
        char *program = command->items[i][0] == '-' ? NULL : path_of_program(command->items[i]);
        bool is_past_options = program != NULL;
        free(program);
        if (is_past_options)
            return false;
        char *copy = words_contain(options, command->items[i])
                         ? copy_app_file(command->items[i + 1], names, tracer)
                         : NULL;
        if (copy) {
            free(command->items[i + 1]);
            command->items[i + 1] = copy;
            return true;
        }
    }
    return false;
}

/* Another option would change the answer, or the status. */
static bool only_asks(const char *first_argument) {
    static const char *const options[] = {"-h", "-help", "--help", "-V", "-version", "--version", NULL};
    return !first_argument || words_contain(options, first_argument);
}

bool open_mpi_forward(words *command, size_t launcher, const words *names, const char *tracer) {
    char *directory =
        only_asks(command->items[launcher + 1]) ? NULL : launcher_directory_of(command->items[launcher]);
    if (!directory)
        return false;
    bool has_list = !words_contain(prte_names, path_base(command->items[launcher])) &&
                    forward_by_list(command, launcher, directory, names);
    free(directory);
    if (forward_by_app_file(command, launcher, has_list ? NULL : names, tracer) || has_list)
        return true;
    for (size_t i = launcher; i < command->count; i++)
        if (i == launcher || strcmp(command->items[i], ":") == 0)
            add_options(command, i + 1, names);
    return true;
}
