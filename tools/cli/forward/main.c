/* forward FILE ARGV...: starts the launcher in FILE as `dumpi run` would have. The loader turns a launcher
 * into this program. It needs only the C library, so that it starts wherever the launcher did. */
#include "container/launch.h"
#include "lib/message.h"
#include "run/forward.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv) {
    const char *entry = getenv(LAUNCH_FORWARD_VARIABLE);
    if (argc < 3 || !entry) {
        message_say("%s is for dumpi's own use; see 'dumpi run --help'", argv[0]);
        return STATUS_USAGE;
    }
    char *tracer = memory_copy_text(entry), *name = argv[2];
    unsetenv(LAUNCH_FORWARD_VARIABLE);
    /* A bare name would be looked for on PATH. */
    char *file = argv[2] = memory_printf("%s%s", strchr(argv[1], '/') ? "" : "./", argv[1]);
    words command = forward_environment(argv + 2, tracer);
    free(command.items[0]);
    command.items[0] = memory_copy_text(name);
    execv(argv[1], command.items);
    int status = message_fail("cannot start %s: %s", argv[1], strerror(errno));
    words_free(&command);
    free(file);
    free(tracer);
    return status;
}
