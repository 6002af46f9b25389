#include "lib/command.h"
#include "inspect/info/summary.h"
#include "lib/message.h"
#include "lib/progress.h"
#include <stdlib.h>

static int info_main(const command *self, int argc, char **argv) {
    run_input in = {0};
    const char *format = NULL, *all_lines = NULL;
    const command_option options[] = {{"format", 0, "FORMAT", "text (the default) or json", &format},
                                      SELECTION_RANK_OPTION(in.choice),
                                      SELECTION_CALL_OPTION(in.choice),
                                      {"all", 'a', NULL, "do not shorten long lists", &all_lines},
                                      RUN_INPUT_JOBS_OPTION(in),
                                      {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    bool as_json = command_choice(self, "format", "text|json", format);
    run_input_parse(&in, self);
    if (!run_input_open(&in, path))
        return STATUS_FAILURE;
    output out = output_standard();
    json to = {.out = &out};
    summary *all = memory_zeroed(1, sizeof *all);
    progress_begin("reading", as_json);
    summary_read(all, &in, as_json ? &to : NULL);
    if (all->ranks)
        summary_find_scopes(all, &in, all_lines != NULL);
    progress_end();
    if (all->ranks && as_json) {
        json_close(&to, ']');
        summary_json_run(&to, all, &in);
        output_text(&out, "}\n");
    } else if (all->ranks) {
        summary_print(&out, all, &in, all_lines != NULL);
    }
    summary_free(all);
    free(all);
    output_flush(&out);
    return output_finish(&out, run_input_close(&in));
}

const command info_command = {
    .name = "info",
    .summary = "say who ran what, when, where and how it ended",
    .operands = "TRACE",
    .description = "Shows who ran what and when, how it ended, the settings, the ranks' placement, the\n"
                   "hosts' clocks, the communicators and the calls' totals. It does not read the calls, so\n"
                   "it is quick.\n",
    .examples = "  dumpi info traces\n"
                "  dumpi info --format json traces | jq .shared_cores\n",
    .main = info_main,
};
