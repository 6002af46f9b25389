#include "replay/simgrid/library.h"

#include "frame/message.h"
#include <dlfcn.h>

simgrid_library simgrid;

static bool find(void *library, const char *name, void *pointer) {
    return (*(void **)pointer = dlsym(library, name)) != NULL;
}

#define AND_FIND(name) &&find(library, #name, &simgrid.name)

bool library_load(void) {
    void *library = dlopen(SIMGRID_FILE_NAME, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        library = dlopen(SIMGRID_DIRECTORY "/" SIMGRID_FILE_NAME, RTLD_LAZY | RTLD_LOCAL);
    if (library SIMGRID_FUNCTIONS(AND_FIND))
        return true;
    message_say("replay needs SimGrid, which cannot be loaded: %s", dlerror());
    return false;
}
