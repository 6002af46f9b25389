#include "loader/hand_over.h"

#include "container/launch.h"
#include "loader/installation.h"
#include "support/module.h"
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* For a script, or under ld.so, the file that was started is not the one that runs. */
static bool is_running_launcher(const char *started) {
    char *running = module_absolute_path("");
    char *real = running && launch_is_launcher(module_file_name(running)) ? realpath(started, NULL) : NULL;
    bool is_one = real && strcmp(real, running) == 0;
    free(real);
    free(running);
    return is_one;
}

void hand_over_launcher(int argc, char **argv) {
    char *started = (char *)getauxval(AT_EXECFN);
    if (!secure_getenv(LAUNCH_FORWARD_VARIABLE) || argc < 1 || !started || !is_running_launcher(started))
        return;
    buffer forwarder = {0};
    buffer_printf(&forwarder, "%s/dumpi/" LAUNCH_FORWARDER, installation_directory());
    char **command = calloc((size_t)argc + 3, sizeof *command);
    if (command && !forwarder.failed) {
        command[0] = (char *)forwarder.bytes;
        command[1] = started;
        memcpy(command + 2, argv, (size_t)argc * sizeof *argv);
        execv(command[0], command);
    }
    free(command);
    buffer_free(&forwarder);
}
