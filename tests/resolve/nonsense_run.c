/* nonsense_run DIRECTORY SEED writes a run of meaningless calls; see nonsense.h. */
#include "nonsense.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    uint8_t choices[3000];
    uint64_t state = strtoull(argv[2], NULL, 10);
    for (size_t i = 0; i < sizeof choices; i++) {
        state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        choices[i] = (uint8_t)(state >> 56);
    }
    nonsense_write(argv[1], choices, sizeof choices);
    return 0;
}
