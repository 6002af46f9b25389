/* The process that writes a .live file, and whether it still runs. A lock alone cannot tell: some file
 * systems have none, or keep each to one node, and a process loses its own by closing any descriptor of the
 * file. */
#ifndef DUMPI_CONTAINER_OWNER_H
#define DUMPI_CONTAINER_OWNER_H

#include "base/buffer.h"
#include "base/source.h"

enum {
    OWNER_LOCK_IS_GLOBAL = 1 << 0, /* it holds a lock that all who can read the file can see */
    OWNER_ON_LOCAL_DISK = 1 << 1,
    OWNER_UNMAPPED = 1 << 2 /* its threads' memory is only copied to the file, a little behind */
};

typedef struct live_owner {
    uint32_t flags, pid;
    uint64_t boot;       /* a hash of the kernel's boot id, or 0 if that is unknown */
    uint64_t pid_space;  /* the inode of its pid namespace, or 0 */
    uint64_t start_time; /* in the kernel's ticks since booting */
    uint64_t inode;      /* of the .live file */
} live_owner;

/* Takes the lock, which the system releases however the process ends, and describes this process. */
live_owner owner_take(int live_fd);
/* The file's first block. */
void owner_encode(const live_owner *owner, buffer *out);
/* False if the file does not say. */
bool owner_read(const source *live, live_owner *out);

typedef enum owner_state { OWNER_DEAD, OWNER_RUNNING, OWNER_UNKNOWN } owner_state;

owner_state owner_state_of(const source *live);

/* Writes the property PROPERTY_DIED, from PROPERTY_SENTINEL and the file's time. False if they do not tell.
 */
enum { DIED_TEXT_SIZE = 48 };
bool owner_time_of_death(const source *live, const char *sentinel, char died[DIED_TEXT_SIZE]);

#endif
