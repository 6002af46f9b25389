/* The input's first line is a launcher's arguments. The rest is the file that "@" stands for there: a batch
 * script, or Open MPI's list of programs. Paths in the input are not to be opened. */
#include "harness.h"
#include "run/forward.h"
#include "run/launcher.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void try_launcher(const char *name, const words *arguments) {
    const char *launcher = harness_write(name, "", 0);
    chmod(launcher, S_IRWXU);
    words command = {0};
    words_add(&command, launcher);
    for (size_t i = 0; i < arguments->count; i++)
        words_add(&command, arguments->items[i]);
    setenv("LD_PRELOAD", "tracer.so", 1);
    (void)launcher_returns_early(command.items);
    words changed = forward_environment(command.items, "tracer.so");
    require(changed.count >= command.count && strcmp(changed.items[0], launcher) == 0, "no word is lost");
    words_free(&changed);
    words_free(&command);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const launchers[] = {"sbatch", "srun", "orterun", "mpiexec.hydra", "flux", NULL};
    const uint8_t *end = memchr(data, '\n', size);
    if (!end || memchr(data, '/', (size_t)(end - data)))
        return 0;
    harness_fresh_directory();
    const char *file = harness_write("file", end + 1, size - (size_t)(end + 1 - data));
    char *line = strndup((const char *)data, (size_t)(end - data)), *rest = line;
    words arguments = {0};
    for (const char *word; (word = strsep(&rest, " "));)
        words_add(&arguments, strcmp(word, "@") == 0 ? file : word);
    for (const char *const *name = launchers; *name; name++)
        try_launcher(*name, &arguments);
    words_free(&arguments);
    free(line);
    return 0;
}
