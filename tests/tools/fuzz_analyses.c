#include "fuzz_analyses.h"

#include "analysis/matrix/traffic.h"
#include "analysis/stats/profile.h"
#include "analysis/waits/waits.h"
#include "pass/survey.h"

void fuzz_analyses(output *out, run_input *in) {
    survey_files(in, false);
    if (!survey_atlas(in))
        return;
    profile times;
    traffic talk;
    waits delays;
    profile_compute(&times, in,
                    ((1U << PROFILE_TABLES) - 1) | PROFILE_WITH_EFFICIENCY | PROFILE_WITH_CODE |
                        PROFILE_WITH_ITERATIONS);
    traffic_compute(&talk, in, (1U << TRAFFIC_KINDS) - 1);
    waits_compute(&delays, in);
    for (print_style style = {SHEET_TEXT, false, 0}; style.format <= SHEET_JSON; style.format++) {
        profile_print(out, &times, (print_style){style.format, false, (1U << PROFILE_TABLES) - 1});
        traffic_print(out, &talk, style);
        waits_print(out, &delays, style);
    }
    profile_free(&times);
    traffic_free(&talk);
    waits_free(&delays);
}
