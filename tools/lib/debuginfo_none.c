#include "lib/debuginfo.h"
#include "lib/memory.h"
#include <stddef.h>

debuginfo *debuginfo_open(const char *path, const char *build_id, char **complaint) {
    (void)path, (void)build_id;
    *complaint = memory_copy_text("this dumpi was built without libdw, so code whose name is not kept with "
                                  "the trace is shown by its offset");
    return NULL;
}

bool debuginfo_has_lines(debuginfo *info) {
    (void)info;
    return false;
}

const code_line *debuginfo_find(debuginfo *info, uint64_t address, uint64_t start) {
    static const code_line unknown;
    (void)info, (void)address, (void)start;
    return &unknown;
}
