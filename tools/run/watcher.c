#include "run/watcher.h"

#include "base/process.h"
#include "run/helper.h"
#include "run/outcome.h"
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { GLANCE_MS = 200 };

static int open_process(pid_t pid) {
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, pid, 0);
#else
    (void)pid;
    return -1;
#endif
}

/* A launcher may put off reaping the rank until the watcher has closed stderr, so a zombie counts as dead. */
static bool is_dead(pid_t pid) {
    char state = process_status_of((uint32_t)pid).state;
    return !state || state == 'Z';
}

static void wait_for_rank(pid_t rank, notes *heard) {
    struct pollfd process = {.fd = open_process(rank), .events = POLLIN};
    while (process.fd >= 0 || !is_dead(rank)) {
        if (poll(&process, 1, process.fd >= 0 && !heard->path ? -1 : GLANCE_MS) > 0)
            return;
        /* A batch system may kill the watcher along with the rank, so remove the file once it has served. */
        if (heard->path)
            notes_read(heard);
        if (heard->traces.count)
            notes_unlink(heard);
    }
}

void watcher_start(notes *heard, preload *tracer, char *const *command, bool explains) {
    pid_t rank = getpid();
    if (!helper_detach())
        return;
    words kept = {0};
    for (; *command; command++)
        words_add(&kept, *command);
    helper_become("trace-watcher", heard->fd);
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    (void)signal(SIGTERM, SIG_IGN);
    wait_for_rank(rank, heard);
    notes_unlink(heard);
    preload_release(tracer);
    notes_read_last(heard);
    outcome_of_rank(heard, kept.items, explains && heard->fd >= 0);
    _exit(0);
}
