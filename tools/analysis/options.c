#include "analysis/options.h"

#include "lib/message.h"
#include "lib/progress.h"
#include "pass/single_calls.h"
#include "pass/survey.h"

print_style analysis_parse(const analysis_options *given, run_input *in, const command *self,
                           const char *table_names) {
    print_style style = {(sheet_format)command_choice(self, "format", SHEET_FORMATS, given->format),
                         given->all != NULL, command_choices(self, "by", table_names, given->by)};
    if (style.format == SHEET_CSV && style.tables & (style.tables - 1))
        command_misused(self, "CSV holds one table, so --by cannot be '%s'", given->by);
    run_input_parse(in, self);
    return style;
}

static bool open_run(run_input *in, const char *path, const char *needs_calls, bool wants_origin) {
    if (!run_input_open(in, path))
        return false;
    if (in->about->single && in->about->size > 1)
        message_say("%s is one rank of %u; name the .meta file to see them all", path, in->about->size);
    survey_files(in, wants_origin);
    progress_begin("reading", false);
    if (!needs_calls)
        needs_calls = selection_time_option(&in->choice);
    if ((!needs_calls || single_calls_demand(in, *needs_calls ? needs_calls : NULL)) &&
        (in->has_origin || !selection_by_time(&in->choice)) && survey_atlas(in))
        return true;
    run_input_close(in);
    return false;
}

bool analysis_open(run_input *in, const char *path, const char *needs_calls) {
    return open_run(in, path, needs_calls, false);
}

bool analysis_open_with_origin(run_input *in, const char *path, const char *needs_calls) {
    return open_run(in, path, needs_calls, true);
}
