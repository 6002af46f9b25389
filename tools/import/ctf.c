/* The import of our own CTF exports. Its work is in ctf/, which is built only where libbabeltrace2 is. */
#include "import/ctf.h"

#include "base/bytes.h"
#include "import/importer.h"
#include "import/mapping.h"
#include <dirent.h>
#include <errno.h>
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
enum { CONTENT_SIZE_AT = 48, PACKET_SIZE_AT = 56, PACKET_HEAD = 88 };

static void check_packets(target *to, const char *name, const mapping *file) {
    for (size_t at = 0; at < file->length;) {
        size_t left = file->length - at;
        uint64_t bits = left < PACKET_HEAD ? 0 : load_u64(file->bytes + at + PACKET_SIZE_AT);
        if (bits / 8 < PACKET_HEAD || bits / 8 > left || bits % 8 ||
            bits != load_u64(file->bytes + at + CONTENT_SIZE_AT)) {
            target_fail(to, "%s: offset %zu: the packet is cut off or has a wrong size", name, at);
            return;
        }
        at += bits / 8;
    }
}

/* libbabeltrace2 2.0 aborts or never returns if a packet's sizes are wrong. */
static bool has_whole_packets(target *to) {
    DIR *directory = opendir(to->source);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (strncmp(entry->d_name, "rank-", strlen("rank-")) != 0)
            continue;
        char *path = memory_printf("%s/%s", to->source, entry->d_name);
        mapping file;
        if (mapping_open(&file, path))
            check_packets(to, entry->d_name, &file);
        else
            target_fail(to, "%s: %s", entry->d_name, strerror(errno));
        mapping_close(&file);
        free(path);
    }
    if (directory)
        closedir(directory);
    return !to->failed;
}

static void read_ctf(target *to) {
    mapping file;
    if (!map_metadata(&file, to->source) || !holds(&file, "tracer_name = \"dumpi\";"))
        target_fail(to, "this CTF trace is another tracer's, and only dumpi's own can be imported");
    else if (!holds(&file, "dumpi_layout = 1;"))
        target_fail(to, "this CTF trace is from a later release of dumpi");
    else if (has_whole_packets(to))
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
