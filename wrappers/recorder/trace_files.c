#include "recorder/trace_files.h"

#include "base/file.h"
#include "base/file_system.h"
#include "container/format.h"
#include "support/basics.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_AWAITED_LOCALLY = 8 << 20 };
enum { OUT_OF_THE_WAY = 200, NEW_FILE = O_RDWR | O_CREAT | O_EXCL, DRAFT_NAME_SIZE = NAME_MAX + 8 };

static void close_quietly(int fd) {
    int cause = errno;
    if (fd >= 0)
        close(fd);
    errno = cause;
}

/* A closed stdout stays closed too. */
int trace_files_move_aside(int fd) {
    int moved = fd < 0 ? -1 : fcntl(fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (fd >= 0 && moved < 0)
        moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0)
        return fd;
    close(fd);
    return moved;
}

static int open_out_of_the_way(int folder, const char *name, int flags) {
    return trace_files_move_aside(openat(folder, name, flags | O_CLOEXEC, 0666));
}

static int step_into(int folder, const char *name) {
    int inner = open_out_of_the_way(folder, name, O_PATH | O_DIRECTORY);
    if (inner < 0 && errno == ENOENT && (mkdirat(folder, name, 0777) == 0 || errno == EEXIST))
        inner = open_out_of_the_way(folder, name, O_PATH | O_DIRECTORY);
    return inner;
}

/* Step by step if it must, since a directory's path may be longer than the system takes at once. */
int trace_files_open_directory(const char *path) {
    int folder = open_out_of_the_way(AT_FDCWD, path, O_PATH | O_DIRECTORY);
    if (folder >= 0 || (errno != ENOENT && errno != ENAMETOOLONG))
        return folder;
    folder = step_into(AT_FDCWD, *path == '/' ? "/" : ".");
    while (folder >= 0 && *(path += strspn(path, "/"))) {
        char name[NAME_MAX + 2];
        size_t length = strcspn(path, "/");
        snprintf(name, sizeof name, "%.*s", (int)length, path);
        int inner = step_into(folder, name);
        close_quietly(folder);
        folder = inner;
        path += length;
    }
    return folder;
}

/* The tracer writes at offsets, so a descriptor's position is free to serve as a tag that identifies it. */
static off_t tag_of(const guarded_fd *known) {
    return (off_t)(hash_pair(known->device, known->inode) >> 34 | 1 << 30);
}

static bool is_tagged(const guarded_fd *known) {
    return lseek(known->fd, 0, SEEK_CUR) == tag_of(known);
}

static bool guard(guarded_fd *out, int fd) {
    struct stat about;
    if (fd < 0 || fstat(fd, &about) != 0) {
        close_quietly(fd);
        return false;
    }
    *out = (guarded_fd){fd, about.st_dev, about.st_ino};
    lseek(fd, tag_of(out), SEEK_SET);
    return true;
}

static bool is_the_same(const guarded_fd *known, int fd) {
    struct stat about;
    return fd >= 0 && fstat(fd, &about) == 0 && about.st_dev == known->device && about.st_ino == known->inode;
}

static bool is_intact(const guarded_fd *known) {
    return is_the_same(known, known->fd);
}

bool trace_files_create(trace_files *files, const char *directory, const char *prefix, uint32_t rank) {
    *files = (trace_files){.directory = directory, .folder.fd = -1, .trace.fd = -1, .live.fd = -1};
    snprintf(files->trace_name, sizeof files->trace_name, "%s-%04u" TRACE_SUFFIX, prefix, rank);
    snprintf(files->live_name, sizeof files->live_name, "%s-%04u" LIVE_SUFFIX, prefix, rank);
    if (guard(&files->folder, trace_files_open_directory(directory)) &&
        guard(&files->trace, open_out_of_the_way(files->folder.fd, files->trace_name, NEW_FILE)) &&
        guard(&files->live, open_out_of_the_way(files->folder.fd, files->live_name, NEW_FILE)))
        return true;
    trace_files_discard(files);
    return false;
}

static bool regain(guarded_fd *known, int fd) {
    if (is_the_same(known, fd))
        return guard(known, fd);
    close_quietly(fd);
    known->fd = -1;
    errno = EBADF;
    return false;
}

static bool regain_folder(trace_files *files) {
    return is_intact(&files->folder) || regain(&files->folder, trace_files_open_directory(files->directory));
}

static bool regain_file(trace_files *files, guarded_fd *known, const char *name) {
    return is_intact(known) ? guard(known, known->fd)
                            : regain(known, open_out_of_the_way(files->folder.fd, name, O_RDWR));
}

bool trace_files_are_open(const trace_files *files) {
    return is_tagged(&files->trace) && is_tagged(&files->live);
}

bool trace_files_regain(trace_files *files) {
    return regain_folder(files) && regain_file(files, &files->trace, files->trace_name) &&
           regain_file(files, &files->live, files->live_name);
}

static bool is_gone(const trace_files *files, const guarded_fd *known, const char *name) {
    struct stat about;
    return fstatat(files->folder.fd, name, &about, 0) == 0 ? about.st_ino != known->inode
                                                           : errno == ENOENT || errno == ESTALE;
}

bool trace_files_are_deleted(trace_files *files) {
    return !regain_folder(files) || is_gone(files, &files->trace, files->trace_name) ||
           is_gone(files, &files->live, files->live_name);
}

static void release(guarded_fd *known) {
    if (is_intact(known))
        close(known->fd);
    known->fd = -1;
}

bool trace_files_restore(trace_files *files, uint64_t length) {
    if (files->folder.fd >= 0 && !is_gone(files, &files->trace, files->trace_name))
        return true;
    release(&files->folder);
    if (!guard(&files->folder, trace_files_open_directory(files->directory)))
        return false;
    files->restore_run();
    int old = files->trace.fd, copy = open_out_of_the_way(files->folder.fd, files->trace_name, NEW_FILE);
    if (copy < 0 || !file_copy(old, copy, length)) {
        close_quietly(copy);
        return false;
    }
    close(old);
    return guard(&files->trace, copy);
}

/* A local disk has given its room ahead, so it fails late only if it breaks. Waiting for all of a large trace
 * to reach it would cost more than recording did, so that is asked only about what it has written so far. */
static int await_writing(int fd) {
    struct stat about;
    return file_system_is_local(fd) && fstat(fd, &about) == 0 && about.st_size > LARGEST_AWAITED_LOCALLY
               ? sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE)
               : fdatasync(fd);
}

bool trace_files_sync(const trace_files *files) {
    int twin = fcntl(files->trace.fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return (twin < 0 || close(twin) == 0) &&
           (await_writing(files->trace.fd) == 0 || errno == EINVAL || errno == ENOSYS);
}

bool trace_files_remove_live(const trace_files *files) {
    return unlinkat(files->folder.fd, files->live_name, 0) == 0 || errno == ENOENT;
}

static const char *draft_name(const trace_files *files, char name[DRAFT_NAME_SIZE]) {
    snprintf(name, DRAFT_NAME_SIZE, "%s" DRAFT_SUFFIX, files->live_name);
    return name;
}

int trace_files_draft_live(const trace_files *files) {
    char name[DRAFT_NAME_SIZE];
    return open_out_of_the_way(files->folder.fd, draft_name(files, name), NEW_FILE);
}

bool trace_files_settle_draft(trace_files *files, int draft, bool is_whole) {
    char name[DRAFT_NAME_SIZE];
    int folder = files->folder.fd;
    if (is_whole && renameat(folder, draft_name(files, name), folder, files->live_name) == 0)
        return guard(&files->live, draft);
    int cause = errno;
    unlinkat(folder, draft_name(files, name), 0);
    close(draft);
    errno = cause;
    return false;
}

void trace_files_close(trace_files *files) {
    int cause = errno;
    release(&files->folder);
    release(&files->trace);
    release(&files->live);
    errno = cause;
}

void trace_files_discard(trace_files *files) {
    int cause = errno;
    if (files->trace.fd >= 0)
        unlinkat(files->folder.fd, files->trace_name, 0);
    if (files->live.fd >= 0)
        unlinkat(files->folder.fd, files->live_name, 0);
    errno = cause;
    trace_files_close(files);
}
