/* Preloaded, it makes a node seem to lack zstd. */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

__attribute__((visibility("default"))) void *dlopen(const char *file, int mode) {
    void *(*next)(const char *, int) = (void *(*)(const char *, int))(uintptr_t)dlsym(RTLD_NEXT, "dlopen");
    return file && strstr(file, "libzstd") ? NULL : next(file, mode);
}
