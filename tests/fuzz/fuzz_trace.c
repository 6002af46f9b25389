/* The input is a .bin file, ours or sst-dumpi's. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness_fresh_directory();
    harness_exercise(harness_write("t-0000.bin", data, size));
    return 0;
}
