/* read_callbacks FILE...: as read_calls, with a callback for every call. It also runs on sst-dumpi's library.
 */
#include <dumpi/libundumpi/libundumpi.h>
#include <inttypes.h>

typedef struct totals {
    uint64_t calls, ns;
} totals;

static int add_call(const void *prm, uint16_t thread, const dumpi_time *cpu, const dumpi_time *wall,
                    const dumpi_perfinfo *perf, void *context) {
    (void)prm, (void)thread, (void)cpu, (void)perf;
    totals *sum = context;
    sum->calls++;
    sum->ns += (uint64_t)((wall->stop.sec - wall->start.sec) * INT64_C(1000000000) + wall->stop.nsec -
                          wall->start.nsec);
    return 0;
}

int main(int argc, char **argv) {
    libundumpi_callbacks callbacks;
    libundumpi_set_callbacks(&callbacks, add_call);
    totals sum = {0};
    for (int i = 1; i < argc; i++) {
        dumpi_profile *profile = undumpi_open(argv[i]);
        if (!profile || !undumpi_read_stream(profile, &callbacks, &sum, false))
            return 1;
        undumpi_close(profile);
        free(profile);
    }
    printf("{\"calls\":%" PRIu64 ",\"mpi_ns\":%" PRIu64 "}\n", sum.calls, sum.ns);
    return 0;
}
