#include "run/slurm.h"

#include "base/process.h"
#include "lib/output.h"
#include "lib/path.h"
#include "run/preload.h"
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPTION "--export"

/* ---- The command line ---- */

static bool is_program(const char *word) {
    struct stat about;
    char *path = path_of_program(word);
    bool is_one = path || (stat(word, &about) == 0 && S_ISREG(about.st_mode));
    free(path);
    return is_one;
}

/* Slurm has too many long options to list. Those here have values that might pass for programs. */
static bool takes_next_word(const char *option, const char *next, bool is_sbatch) {
    static const char *const named[] = {
        "--account",     "--chdir",       "--constraint",  "--epilog", "--error",     OPTION,     "--input",
        "--job-name",    "--nodefile",    "--nodelist",    "--output", "--partition", "--prolog", "--qos",
        "--reservation", "--task-epilog", "--task-prolog", "--wrap",   NULL};
    if (option[1] == '-')
        return !strchr(option, '=') && (words_contain(named, option) || (*next != '-' && !is_program(next)));
    size_t flags =
        strcspn(option + 1, is_sbatch ? "AaBbCcDdeFGiJLMmNnopqStwx" : "ABbCcDdeFGiJLMmNnopqrSTtWwx");
    return option[1 + flags] && !option[2 + flags];
}

/* The position of the program or script among the words of one part of the command, or of their end. */
static size_t end_of_options(char *const *part, bool is_sbatch) {
    size_t at = 0;
    while (part[at] && part[at][0] == '-' && part[at][1] && strcmp(part[at], "--") != 0)
        at += part[at + 1] && takes_next_word(part[at], part[at + 1], is_sbatch) ? 2 : 1;
    return at;
}

/* The options of the script's #SBATCH lines, up to its first command. */
static words directives_of(const char *script) {
    words options = {0};
    struct stat about;
    FILE *file = script && stat(script, &about) == 0 && S_ISREG(about.st_mode) ? fopen(script, "re") : NULL;
    char *line = NULL;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        char first = line[strspn(line, " \t\r\n")], *rest = NULL;
        if (first && first != '#')
            break;
        if (strncmp(line, "#SBATCH", strlen("#SBATCH")) != 0)
            continue;
        for (char *word = strtok_r(line + strlen("#SBATCH"), " \t\r\n", &rest); word && *word != '#';
             word = strtok_r(NULL, " \t\r\n", &rest))
            words_add(&options, word);
    }
    free(line);
    if (file)
        (void)fclose(file);
    return options;
}

bool slurm_waits(char *const *command) {
    static const char *const options[] = {"-W", "--wait", NULL};
    size_t end = 1 + end_of_options(command + 1, true);
    words directives = directives_of(command[end]);
    bool waits = getenv("SBATCH_WAIT") != NULL;
    for (size_t i = 1; i < end; i++)
        waits |= words_contain(options, command[i]);
    for (size_t i = 0; i < directives.count; i++)
        waits |= words_contain(options, directives.items[i]);
    words_free(&directives);
    return waits;
}

/* ---- Lists of variables ---- */

/* A list that names variables leaves out all others, as NONE does. */
static char *extended_list(const char *list, const words *names, const char *tracer) {
    words items = {0};
    bool has_all = false, has_none = false;
    char *copy = memory_copy_text(list), *rest = copy;
    for (const char *item; (item = strsep(&rest, ","));) {
        has_all |= strcasecmp(item, "ALL") == 0;
        has_none |= strcasecmp(item, "NONE") == 0 || strcasecmp(item, "NIL") == 0;
        words_take(&items, words_assigns(item, "LD_PRELOAD") ? preload_assignment_with(item, tracer)
                                                             : memory_copy_text(item));
    }
    free(copy);
    if (has_none)
        words_free(&items);
    for (size_t i = 0; i < names->count && (has_none || !has_all); i++) {
        bool is_listed = false;
        for (size_t k = 0; k < items.count; k++)
            is_listed |= words_assigns(items.items[k], names->items[i]);
        if (!is_listed)
            words_add_unique(&items, names->items[i]);
    }
    output joined = output_in_memory();
    for (size_t i = 0; i < items.count; i++)
        output_printf(&joined, "%s%s", i ? "," : "", items.items[i]);
    words_free(&items);
    return output_release(&joined);
}

void slurm_forward_by_variables(const words *names, const char *tracer) {
    static const char *const variables[] = {"SLURM_EXPORT_ENV", "SRUN_EXPORT_ENV", "SBATCH_EXPORT", NULL};
    for (const char *const *variable = variables; *variable; variable++) {
        const char *value = getenv(*variable);
        char *list = value && *value ? extended_list(value, names, tracer) : NULL;
        if (list)
            setenv(*variable, list, 1);
        free(list);
    }
}

/* srun takes any start of the option's name that no other option shares. */
static bool is_export_option(const char *word) {
    size_t length = strcspn(word, "=");
    return length >= strlen("--exp") && strncmp(word, OPTION, length) == 0;
}

/* The last of the options counts. Sets `*at` to the word that holds the list, and returns where in it that
 * starts; or NULL. */
static const char *find_list(char *const *options, size_t count, size_t *at) {
    const char *list = NULL;
    for (size_t i = 0; i < count; i++) {
        if (is_export_option(options[i]) && strchr(options[i], '='))
            list = strchr(options[ *at = i], '=') + 1;
        else if (is_export_option(options[i]) && i + 1 < count)
            list = options[ *at = ++i];
    }
    return list;
}

/* The list that holds where the command line has none. */
static char *implied_list(const char *script, bool is_sbatch) {
    const char *set = getenv(is_sbatch ? "SBATCH_EXPORT" : "SRUN_EXPORT_ENV");
    if (!set && !is_sbatch)
        set = getenv("SLURM_EXPORT_ENV");
    if (set && *set)
        return memory_copy_text(set);
    words directives = directives_of(is_sbatch ? script : NULL);
    size_t at;
    const char *given = find_list(directives.items, directives.count, &at);
    given = given ? given + (*given == '"') : "ALL";
    char *list = memory_printf("%.*s", (int)strcspn(given, "\""), given);
    words_free(&directives);
    return list;
}

static bool assigns_preload(const char *list) {
    return words_assigns(list, "LD_PRELOAD") || strstr(list, ",LD_PRELOAD=");
}

/* A part of a heterogeneous job that has no list takes that of the part before. With `must_assign`, each list
 * gets a value for LD_PRELOAD. Returns whether any has one. */
static bool extend_each_list(words *command, size_t launcher, const words *names, const char *tracer,
                             bool must_assign) {
    bool is_sbatch = strcmp(path_base(command->items[launcher]), "sbatch") == 0, is_assigned = false;
    for (size_t first = launcher + 1; first < command->count; first++) {
        if (first > launcher + 1 && strcmp(command->items[first - 1], ":") != 0)
            continue;
        size_t count = end_of_options(command->items + first, is_sbatch), at = 0;
        const char *given = find_list(command->items + first, count, &at);
        if (!given && first > launcher + 1)
            continue;
        char *implied = given ? NULL : implied_list(command->items[first + count], is_sbatch);
        char *list = extended_list(given ? given : implied, names, tracer);
        if (must_assign && !assigns_preload(list)) {
            char *longer = memory_printf("%s,LD_PRELOAD=%s", list, tracer);
            free(list);
            list = longer;
        }
        is_assigned |= assigns_preload(list);
        if (given) {
            char **word = &command->items[first + at];
            char *changed = memory_printf("%.*s%s", (int)(given - *word), *word, list);
            free(*word);
            *word = changed;
        } else if (strcmp(list, implied) != 0) {
            char *option = memory_printf(OPTION "=%s", list);
            words_insert(command, first, option);
            free(option);
        }
        free(list);
        free(implied);
    }
    return is_assigned;
}

void slurm_forward_by_options(words *command, size_t launcher, const words *names, const char *tracer) {
    const char *inherited = getenv("LD_PRELOAD");
    /* srun lets the environment win over ALL,NAME=VALUE, so the user's value would be lost to ours. */
    if (extend_each_list(command, launcher, names, tracer, false) && inherited &&
        strcmp(inherited, tracer) == 0) {
        unsetenv("LD_PRELOAD");
        extend_each_list(command, launcher, names, tracer, true);
    }
}

/* ---- The shell of srun --pty ---- */

static bool has_no_terminal(const char *pid) {
    process_status task = process_status_of((uint32_t)strtoul(pid, NULL, 10));
    return task.state && !task.has_terminal;
}

static bool has_operand(const char *pid) {
    char *path = memory_printf("/proc/%s/cmdline", pid), *word = NULL;
    FILE *file = fopen(path, "re");
    bool has_one = false;
    size_t capacity = 0;
    for (int i = 0; file && !has_one && getdelim(&word, &capacity, '\0', file) > 0; i++)
        has_one = i > 0 && *word != '-';
    if (file)
        (void)fclose(file);
    free(word);
    free(path);
    return has_one;
}

/* The ranks of an srun in that shell inherit SLURM_PTY_PORT, but their tasks have no terminal. A task with an
 * operand is a rank's script, or dumpi itself. */
bool slurm_is_in_shell(void) {
    const char *task = getenv("SLURM_TASK_PID");
    return getenv("SLURM_PTY_PORT") && !(task && (has_no_terminal(task) || has_operand(task)));
}
