/* The input is a packed .bin file. Few changes to one get past zstd, so an input that starts with a control
 * character is taken as columns, whose runs may be stored as they are. */
#include "harness.h"

#include "pack/columns.h"
#include <dumpi/reader.h>
#include <stdlib.h>

static void copy_file(const char *path) {
    const char *plain = harness_path("plain.bin");
    dumpi_error err;
    if (dumpi_trace_unpack(path, plain, NULL) != DUMPI_OK)
        return;
    dumpi_result result = dumpi_trace_pack(plain, harness_path("again.bin"), 0, &err);
    require(result == DUMPI_OK || !strstr(err.message, "packed copy"), "what is packed is restored");
    result = dumpi_trace_pack(plain, harness_path("rounded.bin"), 1000, &err);
    require(result == DUMPI_OK || !strstr(err.message, "packed copy"), "what is rounded is restored");
}

/* The sizes of the two parts come first. */
static void decode_columns(column_decoder *coder, cursor in) {
    size_t body_length = cursor_u16(&in), entries_length = cursor_u16(&in);
    uint8_t *body = malloc(body_length + COMPRESSOR_SLACK),
            *entries = malloc(entries_length + COMPRESSOR_SLACK);
    require(body && entries, "memory");
    columns_decode(coder, in, &(stretch){body, entries, body_length, entries_length, 0});
    free(body);
    free(entries);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static compressor *tool;
    static column_decoder *coder;
    if (!tool && compressor_open(&tool, NULL) == DUMPI_OK)
        coder = column_decoder_new(tool);
    if (coder && size && data[0] < ' ') {
        decode_columns(coder, cursor_over(data, size));
        return 0;
    }
    harness_fresh_directory();
    const char *path = harness_write("t-0000.bin", data, size);
    copy_file(path);
    harness_exercise(path);
    return 0;
}
