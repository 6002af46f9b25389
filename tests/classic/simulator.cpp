// Uses the callback API as C++ simulators do: it changes arrays in place, and stops by throwing.
#include <dumpi/libundumpi/libundumpi.h>

static int count_barrier(const dumpi_barrier *, uint16_t, const dumpi_time *, const dumpi_time *,
                         const dumpi_perfinfo *, void *count) {
    return ++*static_cast<int *>(count);
}

static int stop(const dumpi_waitall *prm, uint16_t, const dumpi_time *, const dumpi_time *,
                const dumpi_perfinfo *, void *) {
    prm->requests[0] = prm->requests[1];
    throw prm->requests[0];
}

int main(int, char **argv) {
    dumpi_profile *profile = undumpi_open(argv[1]);
    libundumpi_callbacks callbacks;
    libundumpi_clear_callbacks(&callbacks);
    callbacks.on_barrier = count_barrier;
    callbacks.on_waitall = stop;
    int count = 0;
    try {
        undumpi_read_stream(profile, &callbacks, &count, false);
    } catch (dumpi_request request) {
        printf("stopped at request %d after %d barriers; ", request, count);
    }
    callbacks.on_waitall = nullptr;
    count = 0;
    undumpi_read_stream(profile, &callbacks, &count, false);
    printf("%d in all\n", count);
    undumpi_close(profile);
    free(profile);
}
