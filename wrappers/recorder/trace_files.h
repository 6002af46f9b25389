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
} trace_files;

/* Opens a directory for use with openat(), and makes it if it is missing. */
int trace_files_open_directory(const char *path);

/* Never overwrites: errno is EEXIST if a name is taken. `directory` must outlive `files`. */
bool trace_files_create(trace_files *files, const char *directory, const char *prefix, uint32_t rank);

/* Makes sure that the descriptors are still those of the files, and opens them again if need be. */
bool trace_files_verify(trace_files *files);

bool trace_files_remove_live(const trace_files *files);

/* A new .live file takes its name only once it is whole. Both leave the old descriptor open. */
int trace_files_draft_live(const trace_files *files);
bool trace_files_settle_draft(trace_files *files, int draft, bool is_whole);

void trace_files_close(trace_files *files);
/* Closes and removes both. */
void trace_files_discard(trace_files *files);

#endif
