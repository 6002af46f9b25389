/* A rank's .bin and .live files. Functions return false or -1 with errno set. */
#ifndef DUMPI_RECORDER_TRACE_FILES_H
#define DUMPI_RECORDER_TRACE_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Programs may close descriptors that are not theirs, and the number may then name one of their files. */
typedef struct guarded_fd {
    int fd;
    dev_t device;
    ino_t inode;
} guarded_fd;

typedef struct trace_files {
    const char *directory; /* absolute, and of any length */
    char trace_name[NAME_MAX + 1], live_name[NAME_MAX + 1];
    guarded_fd folder, trace, live;
    void (*restore_run)(void); /* writes again what the run has beside its ranks' files */
} trace_files;

/* Renumbers a descriptor, so that the program's get the numbers that they would get untraced. */
int trace_files_move_aside(int fd);

/* Opens a directory for use with openat(), and makes it if it is missing. */
int trace_files_open_directory(const char *path);

/* Never overwrites: errno is EEXIST if a name is taken. `directory` must outlive `files`. */
bool trace_files_create(trace_files *files, const char *directory, const char *prefix, uint32_t rank);

/* Whether the descriptors are still those of the files. It asks no file server. */
bool trace_files_are_open(const trace_files *files);
/* Opens again what the program has closed. */
bool trace_files_regain(trace_files *files);

/* Whether either file has lost its name. */
bool trace_files_are_deleted(trace_files *files);
/* Makes the directory and the .bin file again, with its first `length` bytes. A draft must follow. */
bool trace_files_restore(trace_files *files, uint64_t length);

/* Waits for the errors that a file system reports only when a file is closed or synchronised. */
bool trace_files_sync(const trace_files *files);

bool trace_files_remove_live(const trace_files *files);

/* A new .live file takes its name only once it is whole. Both leave the old descriptor open. */
int trace_files_draft_live(const trace_files *files);
bool trace_files_settle_draft(trace_files *files, int draft, bool is_whole);

void trace_files_close(trace_files *files);
/* Closes and removes both. */
void trace_files_discard(trace_files *files);

#endif
