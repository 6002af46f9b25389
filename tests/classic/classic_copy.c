/* classic_copy callbacks|single|readers FROM TO copies a trace through sst-dumpi's API, and prints what the
 * reading reports. It uses nothing else, so it also builds against sst-dumpi. */
#include "classic_calls.h"
#include <dumpi/common/iodefs.h>
#include <dumpi/libundumpi/bindings.h>
#include <dumpi/libundumpi/libundumpi.h>
#include <inttypes.h>
#include <string.h>

static dumpi_profile *in, *out;
static dumpi_outputs wanted = {.statuses = DUMPI_ENABLE, .perfinfo = 1};

static bool is_set(const dumpi_time *time) {
    return time->start.sec || time->start.nsec || time->stop.sec || time->stop.nsec;
}

static const dumpi_outputs *outputs_for(const dumpi_time *cpu, const dumpi_time *wall) {
    wanted.timestamps = (int8_t)((is_set(cpu) ? DUMPI_TIME_CPU : 0) | (is_set(wall) ? DUMPI_TIME_WALL : 0));
    return &wanted;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_COPIERS(name, structure, callback, reader, writer, grabber)                                   \
    static int callback(const structure *prm, uint16_t thread, const dumpi_time *cpu,                        \
                        const dumpi_time *wall, const dumpi_perfinfo *perf, void *to) {                      \
        return !writer(prm, thread, cpu, wall, perf, outputs_for(cpu, wall), to);                            \
    }                                                                                                        \
    static void pull_##name(void) {                                                                          \
        structure prm = {0};                                                                                 \
        uint16_t thread = 0;                                                                                 \
        dumpi_time cpu = {{0, 0}, {0, 0}}, wall = cpu;                                                       \
        dumpi_perfinfo perf = {0};                                                                           \
        reader(&prm, &thread, &cpu, &wall, &perf, in);                                                       \
        callback(&prm, thread, &cpu, &wall, &perf, out);                                                     \
    }
// NOLINTEND(bugprone-macro-parentheses)
CLASSIC_CALLS(DEFINE_COPIERS)

#define SET_CALLBACK(name, structure, callback, reader, writer, grabber) .callback = (callback),
static const libundumpi_callbacks callbacks = {CLASSIC_CALLS(SET_CALLBACK)};

/* The arrays that the readers give are left to the end of the process. */
static void copy_by_readers(void) {
#define LIST_PULLER(name, structure, callback, reader, writer, grabber) pull_##name,
    static void (*const pullers[])(void) = {CLASSIC_CALLS(LIST_PULLER)};
    for (dumpi_function next; (next = dumpi_read_next_function(in)) != DUMPI_END_OF_STREAM;)
        pullers[next - (next > DUMPI_Pcontrol) - (next > DUMPI_ALL_FUNCTIONS)]();
}

static void copy_singly(void) {
    libundumpi_cbpair pairs[DUMPI_END_OF_STREAM];
    libundumpi_populate_callbacks(&callbacks, pairs);
    for (int finalized = 0, more = 1; more;) {
        more = undumpi_read_single_call(in, pairs, out, &finalized);
        printf("more=%d finalized=%d\n", more, finalized);
    }
}

static void copy_names(void) {
    int count;
    uint64_t *keys = NULL;
    char **names = NULL;
    dumpi_read_function_addresses(in, &count, &keys, &names);
    dumpi_write_function_addresses(out, count, keys, names);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(keys);
    free((void *)names);
}

static void copy_sections(void) {
    dumpi_header *header = undumpi_read_header(in);
    memcpy(header->version, out->version, sizeof header->version);
    dumpi_write_header(out, header);
    dumpi_free_header(header);
    dumpi_footer *footer = undumpi_read_footer(in);
    dumpi_write_footer(out, footer);
    dumpi_free_footer(footer);
    dumpi_sizeof sizes = undumpi_read_datatype_sizes(in);
    dumpi_write_datatype_sizes(out, &sizes);
    free(sizes.size);
    dumpi_perflabel_t labels[DUMPI_MAX_PERFCTRS];
    int count = 0;
    dumpi_read_perfctr_labels(in, &count, labels, DUMPI_MAX_PERFCTRS);
    dumpi_write_perfctr_labels(out, count, labels);
    copy_names();
}

int main(int argc, char **argv) {
    in = argc == 4 ? undumpi_open(argv[2]) : NULL;
    if (!in)
        return 2;
    dumpi_start_stream_read(in);
    out = dumpi_alloc_output_profile(in->cpu_time_offset, in->wall_time_offset, 0);
    out->file = dumpi_open_output_file(argv[3]);
    memset(wanted.function, DUMPI_ENABLE, sizeof wanted.function);
    int whole = 1;
    if (strcmp(argv[1], "callbacks") == 0)
        whole = undumpi_read_stream_full("copy", in, &callbacks, out, true);
    else if (strcmp(argv[1], "single") == 0)
        copy_singly();
    else
        copy_by_readers();
    printf("size=%" PRIu64 " header=%ld footer=%ld\n", in->total_file_size, in->header, in->footer);
    copy_sections();
    whole &= dumpi_write_index(out);
    dumpi_free_output_profile(out);
    undumpi_close(in);
    free(in);
    return !whole;
}
