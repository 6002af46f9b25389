#include "run/listing.h"

#include "base/error.h"
#include "container/format.h"
#include "file/path.h"
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TRACES, METAS, OTHERS };
enum { USUAL_RANK_DIGITS = 4 };

static int compare_prefix(const listed_trace *trace, const char *prefix, size_t length) {
    int order = memcmp(trace->path, prefix, trace->prefix_length < length ? trace->prefix_length : length);
    return order ? order : (trace->prefix_length > length) - (trace->prefix_length < length);
}

/* Of two files of one rank, that with the usual width comes first. */
static int width_penalty(const listed_trace *trace) {
    return abs((int)(strlen(trace->path + trace->prefix_length + 1) - strlen(TRACE_SUFFIX)) -
               USUAL_RANK_DIGITS);
}

static int by_prefix_and_rank(const void *left, const void *right) {
    const listed_trace *a = left, *b = right;
    int order = compare_prefix(a, b->path, b->prefix_length);
    if (!order)
        order = (a->rank > b->rank) - (a->rank < b->rank);
    return order ? order : width_penalty(a) - width_penalty(b);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static bool add_file(listing *files, const char *beside, const char *name, arena *pool) {
    bool is_meta = path_ends_with(name, META_SUFFIX);
    /* "._NAME" is what macOS leaves beside each file that it copies. */
    if ((!is_meta && !path_ends_with(name, TRACE_SUFFIX)) || strncmp(name, "._", 2) == 0)
        return true;
    listed_trace trace = {.path = path_beside(pool, beside, name)};
    if (!trace.path)
        return false;
    if (!is_meta && path_split_rank(trace.path, &trace.prefix_length, &trace.rank))
        buffer_append(&files->storage[TRACES], &trace, sizeof trace);
    else
        buffer_append(&files->storage[is_meta ? METAS : OTHERS], (const void *)&trace.path,
                      sizeof trace.path);
    return !files->storage[TRACES].failed && !files->storage[METAS].failed && !files->storage[OTHERS].failed;
}

static void *sorted(buffer *array, size_t size, int (*compare)(const void *, const void *), size_t *count) {
    *count = array->length / size;
    if (*count)
        qsort(array->bytes, *count, size, compare);
    return array->bytes;
}

dumpi_result listing_read(const char *beside, arena *pool, listing *out, dumpi_error *err) {
    *out = (listing){0};
    const char *name = path_beside(pool, beside, path_name(beside) == beside ? "." : "");
    if (!name)
        return error_no_memory(err);
    DIR *folder = opendir(name);
    if (!folder)
        return error_system(err, "%s", name);
    dumpi_result result = DUMPI_OK;
    while (!result) {
        errno = 0;
        const struct dirent *found = readdir(folder);
        if (!found) {
            result = errno ? error_system(err, "%s", name) : DUMPI_OK;
            break;
        }
        if (found->d_type != DT_DIR && !add_file(out, beside, found->d_name, pool))
            result = error_no_memory(err);
    }
    closedir(folder);
    out->traces = sorted(&out->storage[TRACES], sizeof *out->traces, by_prefix_and_rank, &out->trace_count);
    out->metas = (const char **)sorted(&out->storage[METAS], sizeof *out->metas, by_text, &out->meta_count);
    out->other_traces =
        (const char **)sorted(&out->storage[OTHERS], sizeof *out->other_traces, by_text, &out->other_count);
    return result;
}

void listing_free(listing *files) {
    for (size_t i = 0; i < COUNT_OF(files->storage); i++)
        buffer_free(&files->storage[i]);
}

size_t listing_span(const listing *files, size_t first) {
    const listed_trace *own = &files->traces[first];
    size_t count = 1;
    while (first + count < files->trace_count &&
           compare_prefix(own + count, own->path, own->prefix_length) == 0)
        count++;
    return count;
}

const listed_trace *listing_find(const listing *files, const char *prefix, size_t length, size_t *count) {
    size_t first = 0;
    while (first < files->trace_count && compare_prefix(&files->traces[first], prefix, length) != 0)
        first++;
    *count = first < files->trace_count ? listing_span(files, first) : 0;
    return *count ? &files->traces[first] : NULL;
}
