#include "lib/debuginfo.h"
#include "lib/memory.h"
#include <stddef.h>

debuginfo *debuginfo_open(const char *path, const char *build_id, char **complaint) {
    (void)build_id;
    *complaint =
        memory_printf("this dumpi was built without libdw, so code in %s is shown by its offset", path);
    return NULL;
}

void debuginfo_close(debuginfo *info) {
    (void)info;
}

debuginfo_line debuginfo_find(debuginfo *info, uint64_t address, bool innermost) {
    (void)info, (void)address, (void)innermost;
    return (debuginfo_line){0};
}
