#include "container/owner.h"

#include "base/checksum.h"
#include "base/file.h"
#include "base/file_system.h"
#include "base/process.h"
#include "container/live.h"
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* A container may have the /proc of another pid namespace, in which its own pids mean nothing. */
static uint64_t own_pid_space(void) {
    char link[16] = "";
    struct stat about;
    return readlink("/proc/self", link, sizeof link - 1) > 0 && strtol(link, NULL, 10) == getpid() &&
                   stat("/proc/self/ns/pid", &about) == 0
               ? about.st_ino
               : 0;
}

static live_owner describe_reader_of(int fd) {
    char boot[FILE_LINE_SIZE];
    struct stat about;
    return (live_owner){
        .flags = file_system_is_local(fd) ? OWNER_ON_LOCAL_DISK : 0,
        .pid = (uint32_t)getpid(),
        .boot = file_read_line("/proc/sys/kernel/random/boot_id", boot) ? checksum_of(boot, strlen(boot)) : 0,
        .pid_space = own_pid_space(),
        .inode = fstat(fd, &about) == 0 ? about.st_ino : 0};
}

/* This kind of question also sees the locks of the process that asks. */
static owner_state ask_lock(int fd) {
    struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
    return fcntl(fd, F_OFD_GETLK, &lock) != 0 ? OWNER_UNKNOWN
           : lock.l_type == F_UNLCK           ? OWNER_DEAD
                                              : OWNER_RUNNING;
}

live_owner owner_take(int live_fd) {
    live_owner self = describe_reader_of(live_fd);
    self.start_time = process_status_of(self.pid).start_time;
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_len = 1};
    if (fcntl(live_fd, F_SETLK, &lock) == 0 && file_system_shares_locks(live_fd) &&
        ask_lock(live_fd) == OWNER_RUNNING)
        self.flags |= OWNER_LOCK_IS_GLOBAL;
    return self;
}

void owner_encode(const live_owner *owner, buffer *out) {
    block_begin(out);
    buffer_u32(out, owner->flags);
    buffer_u32(out, owner->pid);
    buffer_u64(out, owner->boot);
    buffer_u64(out, owner->pid_space);
    buffer_u64(out, owner->start_time);
    buffer_u64(out, owner->inode);
    block_seal(out, BLOCK_OWNER, 0);
}

bool owner_read(const source *live, live_owner *out) {
    buffer storage = {0};
    block first;
    bool is_there = block_read(live, LIVE_HEADER_SIZE, live->size, &storage, &first, NULL) == DUMPI_OK &&
                    first.type == BLOCK_OWNER;
    if (is_there) {
        cursor *in = &first.description;
        out->flags = cursor_u32(in);
        out->pid = cursor_u32(in);
        out->boot = cursor_u64(in);
        out->pid_space = cursor_u64(in);
        out->start_time = cursor_u64(in);
        out->inode = cursor_u64(in);
        is_there = !in->overrun;
    }
    buffer_free(&storage);
    return is_there;
}

static owner_state ask_kernel(const live_owner *owner) {
    process_status now = process_status_of(owner->pid);
    if (now.state)
        return now.start_time == owner->start_time && !strchr("ZX", now.state) ? OWNER_RUNNING : OWNER_DEAD;
    /* /proc may hide other users' processes. */
    return owner->pid <= INT32_MAX && kill((pid_t)owner->pid, 0) != 0 && errno == ESRCH ? OWNER_DEAD
                                                                                        : OWNER_UNKNOWN;
}

owner_state owner_state_of(const source *live) {
    owner_state by_lock = ask_lock(live->fd);
    if (by_lock == OWNER_RUNNING)
        return by_lock;
    live_owner owner = {.flags = OWNER_LOCK_IS_GLOBAL};
    if (owner_read(live, &owner)) {
        live_owner here = describe_reader_of(live->fd);
        bool same_kernel = owner.boot && owner.boot == here.boot;
        bool is_copy = here.flags & OWNER_ON_LOCAL_DISK && here.inode != owner.inode &&
                       (owner.flags & OWNER_ON_LOCAL_DISK || !same_kernel);
        owner_state by_pid = same_kernel && owner.pid_space && owner.pid_space == here.pid_space && !is_copy
                                 ? ask_kernel(&owner)
                                 : OWNER_UNKNOWN;
        if (is_copy || by_pid != OWNER_UNKNOWN)
            return is_copy ? OWNER_DEAD : by_pid;
    }
    return owner.flags & OWNER_LOCK_IS_GLOBAL && file_system_shares_locks(live->fd) ? by_lock : OWNER_UNKNOWN;
}

bool owner_time_of_death(const source *live, const char *sentinel, char died[DIED_TEXT_SIZE]) {
    char *rest;
    uint64_t offset = strtoull(sentinel, &rest, 10), ahead_ns = (uint64_t)strtoll(rest, &rest, 10);
    long long error_ns = strtoll(rest, NULL, 10);
    uint32_t word;
    live_owner owner;
    struct stat about;
    /* A copy has another time. */
    if (source_read(live, offset, &word, sizeof word, NULL) != DUMPI_OK || word != FUTEX_OWNER_DIED ||
        !owner_read(live, &owner) || fstat(live->fd, &about) != 0 || about.st_ino != owner.inode)
        return false;
    uint64_t file_ns = (uint64_t)about.st_mtim.tv_sec * 1000000000 + (uint64_t)about.st_mtim.tv_nsec;
    snprintf(died, DIED_TEXT_SIZE, "%lld %lld", (long long)(file_ns - ahead_ns), error_ns);
    return true;
}
