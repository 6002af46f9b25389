#include "convert/otf2/import/reader_library.h"

#include "base/library.h"
#include "lib/message.h"

otf2_reader_library otf2_in;

#define AND_FIND(name) &&library_find(library, "OTF2_" #name, &otf2_in.name)
#define AND_FIND_DEFINITION(name)                                                                            \
    &&library_find(library, "OTF2_GlobalDefReaderCallbacks_Set" #name "Callback", &otf2_in.On##name)
#define AND_FIND_EVENT(name)                                                                                 \
    &&library_find(library, "OTF2_GlobalEvtReaderCallbacks_Set" #name "Callback", &otf2_in.On##name)

bool otf2_load_reader(dumpi_error *error) {
    if (!otf2_load(error))
        return false;
    void *library = library_open(DUMPI_OTF2_PATH);
    if (library OTF2_READER_FUNCTIONS(AND_FIND) OTF2_DEFINITIONS_READ(AND_FIND_DEFINITION)
            OTF2_EVENTS_READ(AND_FIND_EVENT))
        return true;
    return message_keep(error, "the OTF2 library cannot be loaded: %s", dlerror());
}
