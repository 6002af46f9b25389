/* Small text files, however an editor saved them. */
#ifndef DUMPI_SUPPORT_TEXT_FILE_H
#define DUMPI_SUPPORT_TEXT_FILE_H

#include "base/buffer.h"

/* Appends up to `limit` bytes as they are, and keeps a NUL after them. False with errno set. */
bool text_file_read(const char *path, size_t limit, buffer *out);

/* Makes the bytes UTF-8 without a byte-order mark, with lines that end in '\n' and a NUL only at the end.
 * False with errno set. */
bool text_file_normalize(buffer *text);

#endif
