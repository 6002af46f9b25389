/* The input is a text for ascii2dumpi. What it accepts must give a trace with that many readable calls. */
#include "classic/text/to_trace.h"
#include "harness.h"
#include <dumpi/reader.h>
#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness_fresh_directory();
    const char *path = harness_path("t-0001.bin"), *start = size ? (const char *)data : "";
    import_text text = {.name = "input", .bytes = {start, start + size}};
    uint64_t calls;
    if (!import_texts(&text, 1, path, path, &calls) || access(path, F_OK) != 0)
        return 0;
    dumpi_trace *trace;
    const dumpi_call *call;
    dumpi_result result = dumpi_trace_open(path, DUMPI_VIEW_STORED, &trace, NULL);
    while (!result && !(result = dumpi_trace_next(trace, &call, NULL)))
        calls--;
    if (result != DUMPI_END || calls != 0)
        abort();
    dumpi_trace_close(trace);
    return 0;
}
