#include "convert/otf2/export/library.h"

#include "base/library.h"
#include "lib/message.h"
#include <stdio.h>

otf2_library otf2;

static _Thread_local char failure[1024];

__attribute__((format(printf, 6, 0))) static OTF2_ErrorCode note_failure(void *user, const char *file,
                                                                         uint64_t line, const char *function,
                                                                         OTF2_ErrorCode code,
                                                                         const char *format, va_list args) {
    (void)user, (void)file, (void)line, (void)function;
    if (*failure || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    char detail[sizeof failure / 2] = "";
    if (format)
        vsnprintf(detail, sizeof detail, format, args);
    snprintf(failure, sizeof failure, "%s (%s)", otf2.Error_GetDescription(code), detail);
    return code;
}

const char *otf2_failure(void) {
    return *failure ? failure : NULL;
}

const char *otf2_cause(void) {
    return *failure ? failure : "the OTF2 library gives no reason";
}

void otf2_forget_failure(void) {
    *failure = '\0';
}

#define AND_FIND(name) &&library_find(library, "OTF2_" #name, &otf2.name)

bool otf2_load(dumpi_error *error) {
    void *library = library_open(DUMPI_OTF2_PATH);
    if (!(library OTF2_FUNCTIONS(AND_FIND)))
        return message_keep(error, "the OTF2 library cannot be loaded: %s", dlerror());
    otf2.Error_RegisterCallback(note_failure, NULL);
    return true;
}
