#include "lib/command.h"
#include "lib/units.h"
#include "storage/copying.h"

enum { SECOND_NS = 1000000000 };

static int pack_main(const command *self, int argc, char **argv) {
    static copying copy = {.packs = true};
    const char *resolution = NULL;
    const command_option options[] = {
        COPYING_OPTIONS(copy),
        {"time-resolution", 0, "TIME", "round all times down, as to 1us; this cannot be undone", &resolution},
        {0}};
    const char *source = command_parse_trace(self, options, argc, argv);
    if (resolution && (!units_parse_duration(resolution, &copy.resolution_ns) || copy.resolution_ns < 1 ||
                       SECOND_NS % copy.resolution_ns))
        command_misused(self, "--time-resolution takes a time that divides a second, such as 1us, not '%s'",
                        resolution);
    return copying_run(&copy, self, source);
}

const command pack_command = {
    .name = "pack",
    .summary = "compress a run to about a tenth",
    .operands = "TRACE -o FILEROOT",
    .description =
        "Writes a packed copy of a run, and checks that it gives back every byte. All commands and\n"
        "libundumpi read packed traces like plain ones; sst-dumpi's own reader does not. The\n"
        "names of the program's functions go with the copy, so that it reads without the program.\n",
    .examples = "  dumpi pack traces -o archive/\n"
                "  dumpi pack --time-resolution 1us --remove traces -o archive/app\n",
    .main = pack_main,
};
