#include "run/preload.h"

#include "base/compiler.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/output.h"
#include "lib/path.h"
#include "run/binary.h"
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* The dynamic linker splits LD_PRELOAD at spaces and colons, and expands $LIB and the like. */
static bool fits_preload(const char *path) {
    return !strpbrk(path, " :$");
}

static char *installed_tracer(void) {
    if (!*TRACER_FILE_NAME) {
        message_say("this dumpi was built without MPI, so it has no tracer; rebuild it with MPI, or name a "
                    "libdumpi with --library");
        return NULL;
    }
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        self = path_of_program(program_invocation_name);
    char *directory = path_directory(self ? self : ".");
    char *tracer = memory_printf("%s/%s/%s", directory, LIBRARIES_FROM_PROGRAMS, TRACER_FILE_NAME);
    free(directory);
    free(self);
    return tracer;
}

static char *find_tracer(const char *library) {
    char *named = library ? memory_copy_text(library) : installed_tracer();
    if (!named)
        return NULL;
    char *tracer = access(named, R_OK) == 0 ? realpath(named, NULL) : NULL;
    if (!tracer) {
        message_say("cannot load the tracer %s: %s", named, strerror(errno));
    } else if (binary_kind_of(tracer) == BINARY_OTHER) {
        message_say("cannot load the tracer %s: not a shared library", named);
        free(tracer);
        tracer = NULL;
    }
    free(named);
    return tracer;
}

static char *link_to(const char *tracer, const char *token, bool for_other_hosts) {
    const char *directories[] = {for_other_hosts ? "." : NULL, getenv("TMPDIR"), "/tmp"};
    for (size_t i = 0; i < COUNT_OF(directories); i++) {
        if (!directories[i] || !*directories[i])
            continue;
        char *name = memory_printf("%s/.libdumpi-%s.so", directories[i], token), *link = path_absolute(name);
        free(name);
        if (fits_preload(link) && symlink(tracer, link) == 0)
            return link;
        free(link);
    }
    message_say("LD_PRELOAD cannot hold the path %s, and there is no place for a link to it; set TMPDIR",
                tracer);
    return NULL;
}

static bool is_sanitizer(const char *entry) {
    const char *base = path_base(entry);
    return strstr(base, "san.so") || strstr(base, "libclang_rt.");
}

/* The tracer goes first, to see the program's calls rather than another tool's. Only a sanitizer's run-time
 * library stays ahead, since it insists on that. */
static char *list_with(const char *list, const char *tracer) {
    output before = output_in_memory(), after = output_in_memory();
    char *entries = memory_copy_text(list ? list : ""), *rest = NULL;
    for (char *entry = strtok_r(entries, " :", &rest); entry; entry = strtok_r(NULL, " :", &rest)) {
        if (is_sanitizer(entry))
            output_printf(&before, "%s:", entry);
        else if (strcmp(entry, tracer) != 0)
            output_printf(&after, ":%s", entry);
    }
    char *joined = memory_printf("%s%s%s", output_string(&before), tracer, output_string(&after));
    free(entries);
    output_free(&before);
    output_free(&after);
    return joined;
}

bool preload_set(preload *out, const char *library, const char *token, bool for_other_hosts) {
    char *tracer = find_tracer(library);
    *out = (preload){.entry = tracer, .is_link = tracer && !fits_preload(tracer)};
    if (out->is_link) {
        out->entry = link_to(tracer, token, for_other_hosts);
        free(tracer);
    }
    if (!out->entry)
        return false;
    char *list = list_with(getenv("LD_PRELOAD"), out->entry);
    setenv("LD_PRELOAD", list, 1);
    free(list);
    return true;
}

void preload_release(preload *set) {
    if (set->entry && set->is_link)
        unlink(set->entry);
    free(set->entry);
    set->entry = NULL;
}

char *preload_assignment_with(const char *assignment, const char *tracer) {
    const char *value = strchr(assignment, '=') + 1;
    char *list = list_with(value, tracer);
    char *word = memory_printf("%.*s%s", (int)(value - assignment), assignment, list);
    free(list);
    return word;
}

/* `env` may have other assignments before this one. */
static bool follows_env(const words *command, size_t at) {
    while (at > 0 && (strchr(command->items[at - 1], '=') || strcmp(command->items[at - 1], "-i") == 0))
        at--;
    return at > 0 && strcmp(path_base(command->items[at - 1]), "env") == 0;
}

static char *changed_word(const words *command, size_t at, const char *tracer) {
    static const char *const options[] = {"-x", "--x", "-env", "-genv", "--env", "--genv", NULL};
    char *const *word = command->items + at;
    if (at >= 2 && strcmp(word[-1], "LD_PRELOAD") == 0 && words_contain(options + 2, word[-2]))
        return list_with(*word, tracer);
    if (at >= 1 && words_assigns(*word, "LD_PRELOAD") &&
        (words_contain(options, word[-1]) || follows_env(command, at)))
        return preload_assignment_with(*word, tracer);
    if (!words_assigns(*word, "--env=LD_PRELOAD"))
        return NULL;
    char *assignment = preload_assignment_with(*word + strlen("--env="), tracer);
    char *option = memory_printf("--env=%s", assignment);
    free(assignment);
    return option;
}

void preload_keep_in_command(words *command, const char *tracer) {
    for (size_t i = 0; i < command->count; i++) {
        char *changed = changed_word(command, i, tracer);
        if (changed) {
            free(command->items[i]);
            command->items[i] = changed;
        }
    }
}
