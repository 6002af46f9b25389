/* The input is a dumpi.conf in any encoding. Its first line is also tried as a variable. */
#include "config/settings.h"
#include "harness.h"
#include "support/notice.h"
#include "support/text_file.h"
#include <stdio.h>
#include <stdlib.h>

static bool is_normal(const buffer *text) {
    return strlen((char *)text->bytes) == text->length && !strchr((char *)text->bytes, '\r');
}

static bool is_usable(const settings *loaded) {
    return loaded->counter_count <= DUMPI_MAX_COUNTERS && loaded->mesh_size.count <= LIMIT_MESH &&
           loaded->mesh_coordinates.count <= LIMIT_MESH && (!loaded->fileroot || *loaded->fileroot) &&
           (loaded->timestamps & ~DUMPI_TIME_FULL) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    buffer text = {0};
    buffer_append(&text, data, size);
    if (!text_file_normalize(&text)) {
        buffer_free(&text);
        return 0;
    }
    if (!is_normal(&text))
        abort();
    char variable[256], *lines = (char *)text.bytes;
    snprintf(variable, sizeof variable, "DUMPI_%.*s", (int)strcspn(lines, "\n"), lines);
    settings loaded;
    settings_parse(&loaded, (char *[]){variable, NULL}, "dumpi.conf", lines);
    if (!is_usable(&loaded))
        abort();
    notice_release(false);
    settings_free(&loaded);
    buffer_free(&text);
    return 0;
}
