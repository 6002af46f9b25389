#include "entry/next.h"

#include "support/linkage.h"
#include "support/module.h"
#include "support/notice.h"
#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

enum { STATUS_UNDEFINED_SYMBOL = 127 };

typedef struct lookup {
    const char *name;
    void *found;
} lookup;

static bool is_own(const void *address) {
    static const char anchor;
    module own;
    return module_holding((uintptr_t)&anchor, &own) && (uintptr_t)address - own.start < own.end - own.start;
}

static bool look_in(void *handle, void *context) {
    lookup *asked = context;
    void *found = dlsym(handle, asked->name);
    if (found && !is_own(found))
        asked->found = found;
    return asked->found != NULL;
}

/* A plugin may have loaded the Fortran bindings for itself alone, where RTLD_NEXT does not look. */
any_function *next_resolve(any_function *_Atomic *known, const char *name) {
    int program_errno = errno;
    lookup asked = {name, dlsym(RTLD_NEXT, name)};
    if (!asked.found && !module_each("", look_in, &asked)) {
        notice_say("the program calls %s, which no loaded library has", name);
        _exit(STATUS_UNDEFINED_SYMBOL);
    }
    POKE(*known, as_function(asked.found));
    errno = program_errno;
    return as_function(asked.found);
}

uintptr_t linkage_mpi_address(void) {
    return (uintptr_t)dlsym(RTLD_NEXT, "PMPI_Status_c2f");
}

/* The C library has one of each. */
any_function *linkage_next_hook(const char *name) {
    any_function *_Atomic found = NULL;
    return next_resolve(&found, name);
}
