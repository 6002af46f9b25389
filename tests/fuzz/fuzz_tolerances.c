/* The input is the value of `dumpi compare --fail-on`. */
#include "analysis/compare/tolerances.h"
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = strndup((const char *)data, size);
    tolerances limits = {0};
    if (text && tolerances_parse(&limits, text)) {
        for (size_t i = 0; i < LIMITED_QUANTITIES; i++)
            if (limits.is_set[i] != (strstr(text, TOLERANCE_NAMES[i]) != NULL) || !(limits.percent[i] >= 0))
                abort();
    }
    free(text);
    return 0;
}
