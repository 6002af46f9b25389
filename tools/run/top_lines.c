#include "run/top_lines.h"

#include "analysis/stats/profile.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "lib/threads.h"
#include "pass/survey.h"

/* The job's nodes stay allocated meanwhile. */
enum { MOST_CALLS_PER_CORE = 30000000, MOST_CALLS = 200000000, MOST_FILES = 4096, MOST_LINES = 3 };

static void say_findings(run_input *in) {
    survey_files(in, true);
    if (!survey_atlas(in))
        return;
    profile result;
    progress_begin("summing up", false);
    profile_compute(&result, in, PROFILE_WITH_EFFICIENCY | PROFILE_WITH_CODE | PROFILE_WITH_ITERATIONS);
    progress_end();
    for (size_t i = 0; i < result.findings.count && i < MOST_LINES; i++)
        message_say("%s", result.findings.items[i]);
    for (size_t i = 0; i < result.caveats.count; i++)
        message_say("%s", result.caveats.items[i].text);
    profile_free(&result);
}

void top_lines_say(const char *path, uint64_t calls) {
    run_input in = {0};
    if (!run_input_open(&in, path))
        return;
    if (calls > MOST_CALLS || calls / threads_cores() > MOST_CALLS_PER_CORE ||
        in.about->file_count > MOST_FILES)
        message_say("'dumpi stats' says where the time went");
    else
        say_findings(&in);
    run_input_close(&in);
}
