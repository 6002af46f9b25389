#include "loader/next.h"

#include "support/notice.h"
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

enum { STATUS_UNDEFINED_SYMBOL = 127 };

any_function *next_insist(void *found, const char *name) {
    if (!found) {
        notice_say("the program calls %s, which no loaded library has", name);
        _exit(STATUS_UNDEFINED_SYMBOL);
    }
    return as_function(found);
}

/* The C library has them all, but comes before a loader that only a library of the program names. */
any_function *next_resolve(any_function *_Atomic *known, const char *name) {
    int program_errno = errno;
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = dlsym(RTLD_DEFAULT, name);
    POKE(*known, next_insist(found, name));
    errno = program_errno;
    return as_function(found);
}
