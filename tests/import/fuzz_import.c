/* An input is a Heph file if it begins like one. After an O or a C come the choices for an OTF2 archive or a
 * CTF trace. Any other is an ovni thread: its metadata, a NUL, the clock offsets, a NUL and its events.
 * Whatever is imported must be a sound trace. */
#include "convert/importer.h"
#include "fuzz_sources.h"
#include "lib/message.h"
#include "lib/threads.h"
#include <dumpi/reader.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define THREAD "ovni/loom.a/proc.1/thread.1"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

void fuzz_save(const char *path, const void *bytes, size_t length) {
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
        fuzz_save(texts[i], bytes, part);
        part += part < length;
        bytes += part;
        length -= part;
    }
    fuzz_save(THREAD "/stream.obs", bytes, length);
}

static void verify_first_rank(const destination *out) {
    char *path = destination_path(out, "-0000.bin");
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

/* `directory` is for what must be gone before the next input. */
static const importer *write_source(const uint8_t *bytes, size_t length, const char *directory,
                                    const char **path) {
    *path = directory;
    if (length && (*bytes == 'O' || *bytes == 'C')) {
        (*bytes == 'O' ? fuzz_write_otf2 : fuzz_write_ctf)(directory, cursor_over(bytes + 1, length - 1));
        return *bytes == 'O' ? &otf2_importer : &ctf_importer;
    }
    fuzz_save(*path = "heph", bytes, length);
    if (heph_importer.recognizes(*path))
        return &heph_importer;
    save_ovni(bytes, length);
    *path = "ovni";
    return &ovni_importer;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    static selection everything;
    destination out = {"t", .force = ""};
    threads_choose(1);
    if (!destination_begin(&out, (destination_shape){.patterns = DESTINATION_RUN_FILES}, (sources){0}))
        abort();
    char *directory = destination_path(&out, "-source");
    const char *path;
    const importer *format = write_source(bytes, length, directory, &path);
    target to = target_for(path, "", &everything, &out);
    format->read(&to);
    free(directory);
    if (!to.failed)
        verify_first_rank(&out);
    target_free(&to);
    destination_end(&out, STATUS_FAILURE);
    return 0;
}
