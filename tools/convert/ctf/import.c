/* The import of our own CTF exports. Its work is in import/, which is built only where libbabeltrace2 is. */
#include "convert/ctf/import.h"

#include "convert/file_view.h"
#include "convert/importer.h"

#include <stdlib.h>
#include <string.h>

static bool metadata_holds(const char *directory, const char *text) {
    enum { HEAD_BYTES = 1 << 20 };
    char *path = memory_printf("%s/metadata", directory);
    file_view file;
    bool is_open = file_view_open(&file, path);
    size_t length = file.length < HEAD_BYTES ? (size_t)file.length : HEAD_BYTES;
    const uint8_t *head = is_open ? file_view_at(&file, 0, length) : NULL;
    bool found = head && memmem(head, length, text, strlen(text));
    file_view_close(&file);
    free(path);
    return found;
}

static bool is_ctf(const char *path) {
    return metadata_holds(path, "CTF");
}

#ifdef DUMPI_BABELTRACE_PATH
static void read_ctf(target *to) {
    if (!metadata_holds(to->source, "tracer_name = \"dumpi\";"))
        target_fail(to, "this CTF trace is another tracer's, and only dumpi's own can be imported");
    else if (!metadata_holds(to->source, "dumpi_layout = 1;"))
        target_fail(to, "this CTF trace is from a later release of dumpi");
    else
        ctf_import(to);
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
