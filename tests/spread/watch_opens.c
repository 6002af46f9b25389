/* Preloaded, this lists each .bin file that the process opens in the file $OPENED_LIST. With
 * $SIGNAL_ON_CREATING, the process sends itself that signal when it creates one. */
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With 64-bit offsets, this defines open64(). */
__attribute__((visibility("default"))) int open(const char *file, int oflag, ...) {
    va_list args;
    va_start(args, oflag);
    mode_t mode = oflag & O_CREAT ? va_arg(args, mode_t) : 0;
    va_end(args);
    int fd = openat(AT_FDCWD, file, oflag, mode);
    const char *list = getenv("OPENED_LIST"), *number = getenv("SIGNAL_ON_CREATING");
    if (fd < 0 || !strstr(file, ".bin"))
        return fd;
    if (list) {
        int list_fd = openat(AT_FDCWD, list, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        dprintf(list_fd, "%s\n", strrchr(file, '/') + 1);
        close(list_fd);
    }
    if (number && oflag & O_CREAT)
        kill(getpid(), (int)strtol(number, NULL, 10));
    return fd;
}
