#include "run/binary.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static binary_kind inspect(int fd) {
    ElfW(Ehdr) header;
    struct stat about;
    if (fstat(fd, &about) != 0 || pread(fd, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return BINARY_OTHER;
    if (header.e_ident[EI_CLASS] != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        return BINARY_FOREIGN;
    if (((about.st_mode & S_ISUID) && about.st_uid != getuid()) ||
        ((about.st_mode & S_ISGID) && about.st_gid != getgid()))
        return BINARY_PRIVILEGED;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(fd, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return BINARY_OTHER;
        if (segment.p_type == PT_INTERP)
            return BINARY_DYNAMIC;
    }
    return BINARY_STATIC;
}

binary_kind binary_kind_of(const char *path) {
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return BINARY_OTHER;
    binary_kind kind = inspect(fd);
    close(fd);
    return kind;
}
