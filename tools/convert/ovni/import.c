/* The import of ovni. Its work is in import/, which is built only where Jansson is. */
#include "convert/ovni/import.h"

#include "convert/importer.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

words ovni_list(const char *directory, const char *prefix) {
    words paths = {0};
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (strncmp(entries[i]->d_name, prefix, strlen(prefix)) == 0)
            words_take(&paths, memory_printf("%s/%s", directory, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return paths;
}

char *ovni_root(const char *path) {
    for (int is_nested = 0; is_nested < 2; is_nested++) {
        char *root = memory_printf("%s%s", path, is_nested ? "/ovni" : "");
        words looms = ovni_list(root, "loom.");
        size_t count = looms.count;
        words_free(&looms);
        if (count)
            return root;
        free(root);
    }
    return NULL;
}

static bool is_ovni(const char *path) {
    char *root = ovni_root(path);
    bool found = root != NULL;
    free(root);
    return found;
}

const importer ovni_importer = {
    .name = "ovni",
    .recognizes = is_ovni,
#ifdef DUMPI_JANSSON_PATH
    .read = ovni_import,
#endif
    .library = "Jansson (Debian: libjansson-dev)",
};
