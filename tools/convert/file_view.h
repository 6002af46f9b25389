/* Shows any part of a file through a small buffer. It keeps no file open, so there may be any number of
 * views. */
#ifndef DUMPI_CONVERT_FILE_VIEW_H
#define DUMPI_CONVERT_FILE_VIEW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct file_view {
    const char *path; /* the caller's */
    uint64_t length;  /* of the file */
    size_t ahead;     /* how much is read at once, unless more is asked for */
    int error;        /* the errno of the last failure */

    uint8_t *bytes;
    uint64_t offset;
    size_t filled, capacity;
} file_view;

/* Sets `error` if it returns false. Only regular files can be viewed. Either way file_view_close() follows.
 */
bool file_view_open(file_view *file, const char *path);
void file_view_close(file_view *file);

const uint8_t *file_view_load(file_view *file, uint64_t offset, size_t length);

/* These bytes, until the next use. NULL if the file ends before they do; or if reading fails, which sets
 * `error`. */
static inline const uint8_t *file_view_at(file_view *file, uint64_t offset, size_t length) {
    uint64_t start = offset - file->offset;
    return start < file->filled && length <= file->filled - start ? file->bytes + start
                                                                  : file_view_load(file, offset, length);
}

#endif
