/* Divides the files of a CTF export into parts. libbabeltrace2 takes only whole directories, and needs time
 * by the square of their streams, so each part gets a directory of links. */
#include "base/bytes.h"
#include "convert/ctf/import.h"
#include "convert/ctf/import/streams.h"
#include "convert/file_view.h"
#include "lib/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define STREAM_PREFIX "rank-"

enum { CONTENT_SIZE_AT = 48, PACKET_SIZE_AT = 56, PACKET_HEAD = 88 };
/* The library reads the metadata again for each part. */
enum { PART_BYTES = 16 << 20, PART_STREAMS = 256 };

typedef struct ctf_files {
    const bt_plugin *plugin;
    char *source;                 /* absolute */
    words names;                  /* of the streams, by rank */
    ARRAY_OF(size_t) part_starts; /* in the names, and then their number */
} ctf_files;

/* libbabeltrace2 2.0 aborts or never returns if a packet's sizes are wrong. */
static void check_packets(target *to, const char *path) {
    file_view file;
    file_view_open(&file, path);
    file.ahead = PACKET_HEAD;
    for (uint64_t at = 0, bits; at < file.length && !to->failed && !file.error; at += bits / 8) {
        const uint8_t *head = file_view_at(&file, at, PACKET_HEAD);
        bits = head ? load_u64(head + PACKET_SIZE_AT) : 0;
        if (!file.error && (!head || bits / 8 < PACKET_HEAD || bits / 8 > file.length - at || bits % 8 ||
                            bits != load_u64(head + CONTENT_SIZE_AT)))
            target_fail(to, "%s: offset %llu: the packet is cut off or has a wrong size", path_base(path),
                        (unsigned long long)at);
    }
    if (file.error)
        target_fail(to, "%s: %s", path_base(path), strerror(file.error));
    file_view_close(&file);
}

static bool is_export_stream(const char *name) {
    return strncmp(name, STREAM_PREFIX, strlen(STREAM_PREFIX)) == 0;
}

static void add_link(target *to, const ctf_files *all, const char *directory, const char *name,
                     words *links) {
    char *path = memory_printf("%s/%s", all->source, name), *link = memory_printf("%s/%s", directory, name);
    if (is_export_stream(name))
        check_packets(to, path);
    if (!to->failed && symlink(path, link) != 0)
        target_fail(to, "cannot make links in %s: %s", to->out->directory, strerror(errno));
    words_take(links, link);
    free(path);
}

static void read_part(target *to, void *context) {
    const ctf_files *all = context;
    char *directory = memory_printf("%s/.part-%zu", to->out->hidden, to->index);
    words links = {0};
    (void)mkdir(directory, 0700);
    add_link(to, all, directory, "metadata", &links);
    for (size_t i = all->part_starts.items[to->index]; i < all->part_starts.items[to->index + 1]; i++)
        add_link(to, all, directory, all->names.items[i], &links);
    char *absolute = path_absolute(directory);
    if (!to->failed)
        ctf_read_streams(to, all->plugin, absolute);
    for (size_t i = 0; i < links.count; i++)
        unlink(links.items[i]);
    rmdir(directory);
    words_free(&links);
    free(absolute);
    free(directory);
}

/* All that are not named as an export names them count as one rank, which may hold any. */
static int64_t rank_in(const char *name) {
    return is_export_stream(name) ? strtoll(name + strlen(STREAM_PREFIX), NULL, 10) : -1;
}

static int by_rank(const void *left_item, const void *right_item) {
    const char *left = *(char *const *)left_item, *right = *(char *const *)right_item;
    return rank_in(left) != rank_in(right) ? COMPARE(rank_in(left), rank_in(right)) : strcmp(left, right);
}

static void list_streams(ctf_files *all, const target *to) {
    DIR *directory = opendir(all->source);
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        const char *name = entry->d_name;
        if (*name != '.' && strcmp(name, "metadata") != 0 &&
            (rank_in(name) < 0 || target_wants_rank(to, (uint32_t)rank_in(name))))
            words_add(&all->names, name);
    }
    if (directory)
        closedir(directory);
    ARRAY_SORT(all->names, by_rank);
}

static uint64_t size_of(const ctf_files *all, const char *name) {
    char *path = memory_printf("%s/%s", all->source, name);
    struct stat about;
    uint64_t size = stat(path, &about) == 0 ? (uint64_t)about.st_size : 0;
    free(path);
    return size;
}

static void divide(ctf_files *all) {
    char **names = all->names.items;
    uint64_t bytes = 0, streams = 0;
    for (size_t i = 0; i < all->names.count; i++) {
        bool is_full = bytes >= PART_BYTES || streams >= PART_STREAMS;
        if (!i || (is_full && rank_in(names[0]) >= 0 && rank_in(names[i]) != rank_in(names[i - 1]))) {
            *ARRAY_ADD(all->part_starts) = i;
            bytes = streams = 0;
        }
        bytes += size_of(all, names[i]);
        streams++;
    }
    *ARRAY_ADD(all->part_starts) = all->names.count;
}

void ctf_import(target *to) {
    /* Finding it loads every plugin, so it is kept. */
    static const bt_plugin *plugin;
    if (!babeltrace_load()) {
        to->failed = true;
        return;
    }
    if (!plugin && bt.plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin)) {
        target_fail(to, "libbabeltrace2 does not find its CTF plugin");
        return;
    }
    ctf_files all = {.plugin = plugin, .source = path_absolute(to->source)};
    list_streams(&all, to);
    divide(&all);
    target_read_parts(to, all.part_starts.count - 1, read_part, &all);
    words_free(&all.names);
    free(all.part_starts.items);
    free(all.source);
}
