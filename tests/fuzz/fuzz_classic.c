/* The input is a trace, which is read through sst-dumpi's API. */
#include "harness.h"
#include <dumpi/libundumpi/libundumpi.h>

static int ignore(const void *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                  const dumpi_perfinfo *perf, void *userarg) {
    (void)prm, (void)thread, (void)cpu, (void)wall, (void)perf, (void)userarg;
    return 0;
}

static int add_requests(const dumpi_waitsome *prm, uint16_t thread, const dumpi_time *cpu,
                        const dumpi_time *wall, const dumpi_perfinfo *perf, void *sum) {
    for (int i = 0; i < prm->count; i++)
        *(uint32_t *)sum += (uint32_t)prm->requests[i];
    for (int i = 0; i < prm->outcount; i++)
        *(uint32_t *)sum += (uint32_t)prm->indices[i];
    return ignore(prm, thread, cpu, wall, perf, sum);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    harness_fresh_directory();
    dumpi_profile *profile = undumpi_open(harness_write("t-0000.bin", data, size));
    if (!profile)
        return 0;
    libundumpi_callbacks callbacks;
    libundumpi_set_callbacks(&callbacks, ignore);
    callbacks.on_waitsome = add_requests;
    uint32_t sum = 0;
    undumpi_read_stream(profile, &callbacks, &sum, false);
    dumpi_free_header(undumpi_read_header(profile));
    dumpi_free_keyval_record(undumpi_read_keyval_record(profile));
    free(undumpi_read_datatype_sizes(profile).size);
    undumpi_close(profile);
    free(profile);
    return 0;
}
