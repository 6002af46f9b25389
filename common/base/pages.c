#include "base/pages.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *pages_map_blank(void *at, size_t size) {
    long start = syscall(SYS_mmap, at, size, (long)(PROT_READ | PROT_WRITE),
                         (long)(MAP_PRIVATE | MAP_ANONYMOUS | (at ? MAP_FIXED : 0)), -1L, 0L);
    return start == -1 ? NULL : (void *)start;
}

void *pages_map_sparse(size_t size) {
    void *start = pages_map_blank(NULL, size);
    if (start)
        syscall(SYS_madvise, start, size, (long)MADV_NOHUGEPAGE);
    return start;
}

void pages_unmap(void *start, size_t size) {
    syscall(SYS_munmap, start, size);
}

bool pages_move(void *from, size_t size, void *to) {
    return syscall(SYS_mremap, from, size, size, (long)(MREMAP_MAYMOVE | MREMAP_FIXED), to) == (long)to;
}
