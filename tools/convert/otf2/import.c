/* The import of OTF2. Its work is in import/, which is built only where the library is. */
#include "convert/otf2/import.h"

#include "convert/importer.h"
#include "lib/path.h"
#include "lib/words.h"
#include <dirent.h>
#include <stdlib.h>

#define ANCHOR_SUFFIX ".otf2"

/* The file itself, or those in the directory. */
static words find_anchors(const char *path) {
    words anchors = {0};
    DIR *directory = opendir(path);
    if (!directory && path_has_suffix(path, ANCHOR_SUFFIX))
        words_add(&anchors, path);
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        if (path_has_suffix(entry->d_name, ANCHOR_SUFFIX))
            words_take(&anchors, memory_printf("%s/%s", path, entry->d_name));
    if (directory)
        closedir(directory);
    return anchors;
}

static bool is_otf2(const char *path) {
    words anchors = find_anchors(path);
    bool found = anchors.count > 0;
    words_free(&anchors);
    return found;
}

#ifdef DUMPI_OTF2_PATH
static void read_otf2(target *to) {
    words anchors = find_anchors(to->source);
    if (anchors.count == 1)
        otf2_import(to, anchors.items[0]);
    else
        target_fail(to, "it holds %zu archives; name the " ANCHOR_SUFFIX " file of one", anchors.count);
    words_free(&anchors);
}
#endif

const importer otf2_importer = {
    .name = "OTF2",
    .recognizes = is_otf2,
#ifdef DUMPI_OTF2_PATH
    .read = read_otf2,
#endif
    .library = "OTF2 3 (Debian: libopen-trace-format2-dev)",
};
