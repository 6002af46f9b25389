#include "job/host.h"

#include "base/file.h"
#include "recorder/trace_files.h"
#include "support/basics.h"
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static uint64_t hash_file(uint64_t seed, const char *path) {
    char line[FILE_LINE_SIZE];
    return hash_text(seed, file_read_line(path, line) ? line : "");
}

/* Containers can share a name and not a clock, or a kernel and not a clock. */
int64_t host_identity(void) {
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name - 1);
    uint64_t kernel = hash_file(hash_text(0, name), "/proc/sys/kernel/random/boot_id");
    return (int64_t)(hash_file(kernel, "/proc/self/timens_offsets") >> 1);
}

/* The winner keeps an abstract socket name, which needs no file and goes with the process. It never listens.
 */
bool host_elect(uint64_t key) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "dumpi-%016" PRIx64,
             hash_pair(key, (uint64_t)host_identity()));
    int fd = trace_files_move_aside(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    bool is_taken = errno == EADDRINUSE;
    close(fd);
    return !is_taken;
}
