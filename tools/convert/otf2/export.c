/* The OTF2 format. Its work is in export/, which is built only where the library is. */
#include "convert/otf2/export.h"

#include "lib/message.h"

#define LIBRARY "OTF2 3 (Debian: libopen-trace-format2-dev)"

#ifndef DUMPI_OTF2_PATH
bool otf2_export(conversion *job, double share) {
    (void)job, (void)share;
    return !message_fail("this program was built without " LIBRARY);
}
#else
static bool write_otf2(conversion *job) {
    return otf2_export(job, 1);
}
#endif

const converter otf2_converter = {
    .name = "otf2",
    .summary = "a directory with " OTF2_ARCHIVE_NAME ".otf2, for Vampir, ViTE and Scalasca",
    .main_file = "/" OTF2_ARCHIVE_NAME ".otf2",
    .use = "open it with Vampir, vite or otf2-print",
    .shape = {.is_directory = true,
              .patterns = (const char *const[]){OTF2_ARCHIVE_NAME ".otf2", OTF2_ARCHIVE_NAME ".def",
                                                OTF2_ARCHIVE_NAME "/", NULL}},
#ifdef DUMPI_OTF2_PATH
    .write = write_otf2,
#endif
    .library = LIBRARY,
};
