/* The import of our own CTF exports. Its work is in ctf/, which is built only where libbabeltrace2 is. */
#include "import/ctf.h"

#include "import/importer.h"
#include "import/mapping.h"
#include <stdlib.h>
#include <string.h>

static bool map_metadata(mapping *file, const char *directory) {
    char *path = memory_printf("%s/metadata", directory);
    bool is_mapped = mapping_open(file, path);
    free(path);
    return is_mapped;
}

static bool holds(const mapping *file, const char *text) {
    return memmem(file->bytes, file->length, text, strlen(text)) != NULL;
}

static bool is_ctf(const char *path) {
    mapping file;
    bool found = map_metadata(&file, path) && holds(&file, "CTF");
    mapping_close(&file);
    return found;
}

#ifdef DUMPI_BABELTRACE_PATH
static void read_ctf(target *to) {
    mapping file;
    if (!map_metadata(&file, to->source) || !holds(&file, "tracer_name = \"dumpi\";"))
        target_fail(to, "this CTF trace is another tracer's, and only dumpi's own can be imported");
    else if (!holds(&file, "dumpi_layout = 1;"))
        target_fail(to, "this CTF trace is from a later release of dumpi");
    else
        ctf_import(to);
    mapping_close(&file);
}
#endif

const importer ctf_importer = {
    .name = "CTF",
    .recognizes = is_ctf,
#ifdef DUMPI_BABELTRACE_PATH
    .read = read_ctf,
#endif
    .library = "libbabeltrace2 (Debian: libbabeltrace2-dev)",
};
