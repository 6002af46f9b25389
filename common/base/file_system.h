/* What is known of the file system that holds an open file. Both are false where nothing is. */
#ifndef DUMPI_BASE_FILE_SYSTEM_H
#define DUMPI_BASE_FILE_SYSTEM_H

#include <stdbool.h>

bool file_system_is_local(int fd);
/* Whether a lock that is taken here can be seen on every node, and the other way round. */
bool file_system_shares_locks(int fd);

#endif
