#include "lib/cleanup.h"

#include "base/compiler.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_TRIES = 100 };

static const int fatal_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGABRT, SIGPIPE, SIGTERM, SIGXCPU};

static struct {
    const char *tree;
    char *const *parents;
    size_t parent_count;
    pid_t owner; /* a forked child leaves the files alone */
} watched;

/* By system calls alone, since a signal handler may not allocate as opendir() does. */
static bool remove_tree(int parent, const char *name) {
    if (unlinkat(parent, name, 0) == 0)
        return true;
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return false;
    _Alignas(struct dirent64) char entries[4096];
    /* Some file systems skip entries of a directory that shrinks while it is read. */
    for (bool removed = true; removed && lseek(fd, 0, SEEK_SET) == 0;) {
        removed = false;
        for (long length; (length = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
            for (long at = 0; at < length;) {
                const struct dirent64 *entry = (const void *)(entries + at);
                if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                    removed |= remove_tree(fd, entry->d_name);
                at += entry->d_reclen;
            }
        }
    }
    close(fd);
    return unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

static void sweep(void) {
    if (watched.owner != getpid())
        return;
    /* Other threads and processes may still be adding files. */
    for (int tries = 0; watched.tree && tries < MOST_TRIES; tries++)
        if (remove_tree(AT_FDCWD, watched.tree) || errno != ENOTEMPTY)
            break;
    for (size_t i = watched.parent_count; i > 0; i--)
        rmdir(watched.parents[i - 1]);
    watched.owner = 0;
}

static void sweep_and_die(int number) {
    sweep();
    (void)raise(number);
}

static sigset_t all_fatal_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        sigaddset(&set, fatal_signals[i]);
    return set;
}

static void install_handlers(void) {
    struct sigaction before,
        action = {.sa_handler = sweep_and_die, .sa_mask = all_fatal_signals(), .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        if (sigaction(fatal_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &action, NULL);
    (void)atexit(sweep);
}

static void let_signals_in(void) {
    sigset_t set = all_fatal_signals();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

void cleanup_watch(const char *tree, char *const *parents, size_t parent_count) {
    static bool installed;
    watched.tree = tree;
    watched.parents = parents;
    watched.parent_count = parent_count;
    watched.owner = getpid();
    if (!installed)
        install_handlers();
    installed = true;
    let_signals_in();
}

void cleanup_hold_signals(void) {
    sigset_t set = all_fatal_signals();
    sigprocmask(SIG_BLOCK, &set, NULL);
}

void cleanup_remove(void) {
    sweep();
    let_signals_in();
}
