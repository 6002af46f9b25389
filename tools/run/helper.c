#include "run/helper.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void close_files(int kept_fd) {
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files)
        return;
    for (const struct dirent *entry; (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && fd != STDERR_FILENO && fd != kept_fd && fd != dirfd(open_files))
            close(fd);
    }
    closedir(open_files);
}

static size_t command_line_length(void) {
    int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    size_t length = 0;
    char piece[4096];
    for (ssize_t got; (got = read(fd, piece, sizeof piece)) > 0;)
        length += (size_t)got;
    close(fd);
    return length;
}

void helper_become(const char *name, int kept_fd) {
    close_files(kept_fd);
    prctl(PR_SET_NAME, name);
    /* The arguments lie one after the other, from argv[0]. */
    char *line = program_invocation_name;
    size_t length = command_line_length(), old_name = strlen(line) + 1;
    if (length < old_name)
        return;
    memset(line, 0, length);
    memcpy(line, name, strnlen(name, length - 1));
}

bool helper_detach(void) {
    pid_t middle = fork();
    if (middle == 0) {
        setsid();
        if (fork() == 0)
            return true;
        _exit(0);
    }
    while (middle > 0 && waitpid(middle, NULL, 0) < 0 && errno == EINTR) {
    }
    return false;
}
