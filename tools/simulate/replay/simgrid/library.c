#include "simulate/replay/simgrid/library.h"

#include "base/library.h"
#include "lib/message.h"

simgrid_library simgrid;

#define AND_FIND(name) &&library_find(library, #name, &simgrid.name)

bool simgrid_load(void) {
    void *library = library_open(DUMPI_SIMGRID_PATH);
    if (library SIMGRID_FUNCTIONS(AND_FIND))
        return true;
    message_say("replay needs SimGrid, which cannot be loaded: %s", dlerror());
    return false;
}
