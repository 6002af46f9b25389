#include "support/tasks.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define FOLDER "/proc/self/task"

int tasks_own_id(void) {
    return (int)syscall(SYS_gettid);
}

uint64_t tasks_count_mark(void) {
    struct stat about;
    return stat(FOLDER, &about) == 0 ? about.st_nlink : 0;
}

bool tasks_each(void (*visit)(void *context, int id), void *context) {
    enum { LENGTH_AT = 16, NAME_AT = 19 }; /* in struct linux_dirent64 */
    int folder = open(FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return false;
    _Alignas(8) char entries[1024];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        uint16_t length;
        for (long at = 0; at < size; at += length) {
            memcpy(&length, entries + at + LENGTH_AT, sizeof length);
            int id = (int)strtol(entries + at + NAME_AT, NULL, 10);
            if (id > 0)
                visit(context, id);
        }
    }
    close(folder);
    return true;
}

/* The clock's number is the one that pthread_getcpuclockid() would give. */
int64_t tasks_cpu_ns(int id) {
    enum { OF_THREAD = 4, BY_SCHEDULER = 2, THREAD_SHIFT = 3 };
    struct timespec used;
    clockid_t clock = (clockid_t)(~(unsigned)id << THREAD_SHIFT | OF_THREAD | BY_SCHEDULER);
    return clock_gettime(clock, &used) == 0 ? used.tv_sec * INT64_C(1000000000) + used.tv_nsec : -1;
}
