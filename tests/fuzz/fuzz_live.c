/* The input is the length of a .bin file as a u16, that file, and its .live file. */
#include "base/bytes.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cursor in = cursor_over(data, size);
    uint16_t length = cursor_u16(&in);
    const uint8_t *trace = cursor_take(&in, length);
    if (in.overrun)
        return 0;
    harness_fresh_directory();
    harness_write("t-0000.live", in.at, cursor_left(&in));
    harness_exercise(harness_write("t-0000.bin", trace, length));
    return 0;
}
