#include "fuzz_analyses.h"

#include "analysis/print.h"

void fuzz_analyses(output *out, tour *in) {
    feed from;
    if (!feed_open(&from, in))
        return;
    profile times;
    traffic talk;
    waits delays;
    profile_compute(&times, &from, &(profile_request){{true, true, true}, true});
    traffic_compute(&talk, &from, &(traffic_request){{true, true, true}});
    waits_compute(&delays, &from);
    for (print_style style = {SHEET_TEXT, false}; style.format <= SHEET_JSON; style.format++) {
        profile_print(out, &times, style, (1U << PROFILE_TABLES) - 1);
        traffic_print(out, &talk, style);
        waits_print(out, &delays, style, 0);
    }
    profile_free(&times);
    traffic_free(&talk);
    waits_free(&delays);
    feed_close(&from);
}
