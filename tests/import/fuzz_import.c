/* An input is a Heph file if it begins like one. Any other is an ovni thread: its metadata, a NUL, the clock
 * offsets, a NUL and its events. Whatever is imported must be a sound trace. */
#include "frame/message.h"
#include "import/importer.h"
#include <dumpi/reader.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define THREAD "ovni/loom.a/proc.1/thread.1"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static void save(const char *path, const uint8_t *bytes, size_t length) {
    FILE *file = fopen(path, "we");
    if (!file || fwrite(bytes, 1, length, file) != length || fclose(file) != 0)
        abort();
}

static void save_ovni(const uint8_t *bytes, size_t length) {
    static const char *const directories[] = {"ovni", "ovni/loom.a", "ovni/loom.a/proc.1", THREAD},
                             *const texts[] = {THREAD "/stream.json", "ovni/clock-offsets.txt"};
    for (size_t i = 0; i < COUNT_OF(directories); i++)
        mkdir(directories[i], 0777);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t part = strnlen((const char *)bytes, length);
        save(texts[i], bytes, part);
        part += part < length;
        bytes += part;
        length -= part;
    }
    save(THREAD "/stream.obs", bytes, length);
}

static void verify_first_rank(const staging *out) {
    char *path = staging_path(out, "-0000.bin");
    struct stat about;
    uint64_t calls;
    dumpi_error err;
    if (stat(path, &about) == 0 && dumpi_trace_verify(path, NULL, NULL, &calls, &err) != DUMPI_OK) {
        printf("%s\n", err.message);
        fflush(stdout);
        abort();
    }
    free(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static selection everything;
    save("heph", bytes, length);
    bool is_heph = heph_importer.recognizes("heph");
    if (!is_heph)
        save_ovni(bytes, length);
    staging out;
    if (!staging_begin(&out, "t", (staging_shape){.patterns = STAGING_RUN_FILES}, true, NULL))
        abort();
    target to = target_for(is_heph ? "heph" : "ovni", "", &everything, &out);
    (is_heph ? heph_importer : ovni_importer).read(&to);
    if (!to.failed)
        verify_first_rank(&out);
    target_free(&to);
    staging_end(&out, STATUS_FAILURE);
    return 0;
}
