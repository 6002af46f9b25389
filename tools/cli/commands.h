/* The subcommands. To add one, define it in the command.c of its folder, and list it here and in dumpi.c. */
#ifndef DUMPI_CLI_COMMANDS_H
#define DUMPI_CLI_COMMANDS_H

#include "lib/command.h"

extern const command run_command, info_command, dump_command, check_command, recover_command, hang_command;
extern const command flatten_command, replay_command, convert_command;
extern const command stats_command, matrix_command, waits_command, report_command, compare_command;
extern const command pack_command, unpack_command;

#endif
