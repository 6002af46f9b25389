#include "file/path.h"

#include "container/format.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool path_ends_with(const char *path, const char *suffix) {
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_beside(arena *pool, const char *path, const char *name) {
    return arena_printf(pool, "%.*s%s", (int)(path_name(path) - path), path, name);
}

char *path_with_suffix(arena *pool, const char *path, const char *from, const char *to) {
    if (!path_ends_with(path, from))
        return arena_text(pool, path, strlen(path));
    return arena_printf(pool, "%.*s%s", (int)(strlen(path) - strlen(from)), path, to);
}

bool path_split_rank(const char *path, size_t *prefix_length, uint32_t *rank) {
    const char *dash = strrchr(path_name(path), '-');
    size_t digits = dash ? strspn(dash + 1, "0123456789") : 0;
    if (!digits || strcmp(dash + 1 + digits, TRACE_SUFFIX) != 0)
        return false;
    unsigned long long number = strtoull(dash + 1, NULL, 10);
    *prefix_length = (size_t)(dash - path);
    *rank = (uint32_t)number;
    return number < LIMIT_RANKS;
}

void path_sync_directory(arena *pool, const char *path) {
    const char *directory = path_beside(pool, path, ".");
    int fd = directory ? open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (fd >= 0) {
        fsync(fd);
        close(fd);
    }
}
