#include "convert/ovni/import/metadata.h"

#include "base/library.h"
#include "container/format.h"
#include "convert/file_view.h"
#include "lib/memory.h"
#include "lib/message.h"
#include <jansson.h>
#include <stdlib.h>

// clang-format off
#define JANSSON_FUNCTIONS(each) \
    each(json_object_seed) \
    each(json_loadb) each(json_delete) each(json_object_get) each(json_number_value) each(json_string_value) \
    each(json_object_iter) each(json_object_iter_next) each(json_object_iter_key) each(json_object_iter_value)
// clang-format on

enum { NEWEST_VERSION = 3 };

static struct { JANSSON_FUNCTIONS(LIBRARY_MEMBER) } api;

bool ovni_metadata_load_library(void) {
    void *handle = library_open(DUMPI_JANSSON_PATH);
    bool complete = handle != NULL;
    if (handle) {
        JANSSON_FUNCTIONS(LIBRARY_BIND)
    }
    if (!complete)
        message_say("Jansson, which reads ovni's metadata, cannot be loaded from " DUMPI_JANSSON_PATH);
    else
        api.json_object_seed(0); /* now, before there are threads */
    return complete;
}

/* ovni's writer has only floating-point numbers. One that cannot be a rank becomes one that is refused. */
static void read_number(const json_t *object, const char *key, int64_t *out) {
    const json_t *value = api.json_object_get(object, key);
    double number = api.json_number_value(value);
    if (json_is_number(value))
        *out = number >= 0 && number < UINT32_MAX ? (int64_t)number : UINT32_MAX;
}

static void read_labels(json_t *names, int64_t type, table *labels) {
    for (void *at = api.json_object_iter(names); at; at = api.json_object_iter_next(names, at)) {
        const char *name = api.json_string_value(api.json_object_iter_value(at));
        if (!name)
            continue;
        table_key place = TABLE_KEY(type, strtoll(api.json_object_iter_key(at), NULL, 10));
        ovni_label *label = table_at(labels, place);
        if (!label->name)
            *label = (ovni_label){.name = memory_copy_text(name), .place = place};
    }
}

static void read_document(const json_t *top, ovni_metadata *about, table *labels) {
    const json_t *inner = api.json_object_get(top, "ovni"), *ours = api.json_object_get(top, "dumpi");
    read_number(top, "version", &about->version);
    for (int is_inner = 0; is_inner < 2; is_inner++) {
        read_number(is_inner ? inner : top, "rank", &about->rank);
        read_number(is_inner ? inner : top, "nranks", &about->rank_count);
    }
    read_number(ours, "thread", &about->thread);
    about->is_export |= ours != NULL;
    json_t *marks = api.json_object_get(inner, "mark");
    for (void *at = api.json_object_iter(marks); at; at = api.json_object_iter_next(marks, at))
        read_labels(api.json_object_get(api.json_object_iter_value(at), "labels"),
                    strtoll(api.json_object_iter_key(at), NULL, 10), labels);
}

char *ovni_metadata_read(const char *path, ovni_metadata *about, table *labels) {
    file_view file;
    const uint8_t *text =
        file_view_open(&file, path) && file.length <= LIMIT_TEXT ? file_view_at(&file, 0, file.length) : NULL;
    json_error_t error = {.text = "it is too long"};
    json_t *top = text ? api.json_loadb((const char *)text, file.length, 0, &error) : NULL;
    file_view_close(&file);
    if (file.error)
        return memory_copy_text(strerror(file.error));
    if (!top)
        return memory_printf("line %d: %s", error.line, error.text);
    read_document(top, about, labels);
    api.json_delete(top);
    return about->version < 1 || about->version > NEWEST_VERSION
               ? memory_printf("its version is none of 1 to %d", NEWEST_VERSION)
               : NULL;
}
