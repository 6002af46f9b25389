#include "run/top_lines.h"

#include "analysis/stats/profile.h"
#include "lib/message.h"
#include "lib/progress.h"
#include "pass/parallel.h"

/* The job's nodes stay allocated meanwhile. */
enum { MOST_CALLS_PER_CORE = 30000000, MOST_CALLS = 200000000, MOST_FILES = 4096, MOST_LINES = 3 };

static void say_findings(tour *in) {
    feed from;
    if (!feed_open(&from, in))
        return;
    profile result;
    progress_begin("summing up", false);
    profile_compute(&result, &from, &(profile_request){0});
    progress_end();
    for (size_t i = 0; i < result.findings.count && i < MOST_LINES; i++)
        message_say("%s", result.findings.items[i]);
    for (size_t i = 0; i < result.limits.count; i++)
        message_say("%s", result.limits.items[i].text);
    profile_free(&result);
    feed_close(&from);
}

void top_lines_say(const char *path, uint64_t calls) {
    selection everything = {0};
    tour in;
    if (!tour_open(&in, path, &everything))
        return;
    if (calls > MOST_CALLS || calls / parallel_cores() > MOST_CALLS_PER_CORE ||
        in.about->file_count > MOST_FILES)
        message_say("'dumpi stats' says where the time went");
    else
        say_findings(&in);
    tour_close(&in);
}
