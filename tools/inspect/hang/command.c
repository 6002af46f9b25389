#include "lib/command.h"
#include "inspect/hang/diagnosis.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/survey.h"

static int hang_main(const command *self, int argc, char **argv) {
    const char *format = NULL, *all_lines = NULL;
    run_input in = {0};
    const command_option options[] = {{"format", 0, "FORMAT", "text (the default) or json", &format},
                                      {"all", 'a', NULL, "do not shorten long lists", &all_lines},
                                      RUN_INPUT_JOBS_OPTION(in),
                                      {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    bool as_json = command_choice(self, "format", "text|json", format);
    run_input_parse(&in, self);
    if (!run_input_open(&in, path))
        return STATUS_FAILURE;
    if (in.about->single && in.about->size > 1)
        message_say("%s is one rank of %u; name the .meta file to see them all", path, in.about->size);
    if (!diagnosis_is_possible(&in)) {
        message_say("%s has too few of its %u ranks to tell", path, in.about->size);
        run_input_close(&in);
        return STATUS_FAILURE;
    }
    progress_begin("reading", false);
    if (!survey_atlas(&in))
        return run_input_close(&in);
    survey_files(&in, false);
    job whole;
    reader from;
    diagnosis_make(&whole, &in, &from, 0);
    progress_end();
    output out = output_standard();
    if (whole.ranks_read && as_json)
        report_json(&out, &whole);
    else if (whole.ranks_read)
        report_text(&out, &whole, all_lines != NULL);
    if (whole.found.kind == VERDICT_DEADLOCK)
        in.status = STATUS_FAILURE;
    job_free(&whole);
    reader_close(&from);
    return output_finish(&out, run_input_close(&in));
}

const command hang_command = {
    .name = "hang",
    .summary = "say who is stuck on whom in a running or killed job",
    .operands = "TRACE",
    .description = "Says which ranks are in which call and whom they wait for, and names the cycle or the\n"
                   "ranks that hold up the rest. Then shows where in the program they stand. The job may be\n"
                   "running, killed or recovered. Exits 1 if it finds a deadlock.\n",
    .examples = "  dumpi hang traces\n",
    .main = hang_main,
};
