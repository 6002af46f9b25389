/* Using files without ever raising SIGXFSZ, which would end the traced program. Each function returns
 * false with errno set. */
#ifndef DUMPI_BASE_FILE_H
#define DUMPI_BASE_FILE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The largest size that this process may give a file. */
uint64_t file_size_limit(void);
bool file_may_reach(uint64_t size);
/* Whether this value of errno stands for a full disk, a quota or that limit. */
static inline bool file_lacks_room(int cause) {
    return cause == ENOSPC || cause == EDQUOT || cause == EFBIG;
}
bool file_write_at(int fd, uint64_t offset, const void *bytes, size_t length);
/* Gives the range its blocks and extends the file over it. */
bool file_allocate(int fd, uint64_t offset, uint64_t length);
/* Copies the first `length` bytes. */
bool file_copy(int from, int to, uint64_t length);

enum { FILE_LINE_SIZE = 1024 };
/* For the short files of /proc. It takes no memory from the heap. */
bool file_read_line(const char *path, char line[FILE_LINE_SIZE]);

#endif
