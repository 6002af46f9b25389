/* The input is a .meta file, beside two ranks' files. */
#include "harness.h"
#include <dumpi/reader.h>
#include <stdlib.h>
#include <string.h>

static void open_run(const char *path, const char *directory) {
    dumpi_run *run;
    dumpi_error err;
    if (dumpi_run_open(path, &run, &err) != DUMPI_OK)
        return;
    if (dumpi_run_complete(run, &err) != DUMPI_OK && !strstr(err.message, "missing"))
        abort();
    for (size_t i = 0; dumpi_run_file_at(run, i); i++) {
        const dumpi_run_file *file = dumpi_run_file_at(run, i);
        if (strncmp(file->path, directory, strlen(directory)) != 0 || strstr(file->path, "/../"))
            abort();
        dumpi_trace *trace;
        if (dumpi_run_open_rank(run, file->rank, DUMPI_VIEW_TRUE, &trace, &err) == DUMPI_OK)
            dumpi_trace_close(trace);
    }
    dumpi_run_close(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const uint8_t cut_trace[16] = {0xff, 0xaa, 0xdd, 'D', 'U', 'M', 'P', 'I'};
    const char *directory = harness_fresh_directory();
    harness_write("r-0000.bin", cut_trace, sizeof cut_trace);
    harness_write("r-2.bin", cut_trace, sizeof cut_trace);
    open_run(harness_write("renamed.meta", data, size), directory);
    open_run(directory, directory);
    return 0;
}
