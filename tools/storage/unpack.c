#include "lib/command.h"
#include "storage/copying.h"

static int unpack_main(const command *self, int argc, char **argv) {
    static copying copy;
    const command_option options[] = {COPYING_OPTIONS(copy), {0}};
    return copying_run(&copy, self, command_parse_trace(self, options, argc, argv));
}

const command unpack_command = {
    .name = "unpack",
    .summary = "restore a packed run byte for byte",
    .operands = "TRACE -o FILEROOT",
    .description = "Writes the plain files that a packed run stands for, which sst-dumpi's reader needs.\n",
    .examples = "  dumpi unpack archive -o traces/\n",
    .main = unpack_main,
};
