/* The input is a word of a command line, or the value of an MPI_Info key. */
#include "harness.h"
#include "support/secret.h"
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    size_t length = secret_mask((const char *)data, size, false, NULL);
    char *masked = calloc(length + 1, 1);
    if (masked && secret_mask((const char *)data, size, false, masked) != length)
        abort();
    if (masked && secret_follows(masked, "x") && !secret_is_named(masked))
        abort();
    free(masked);
    return 0;
}
