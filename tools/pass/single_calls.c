#include "pass/single_calls.h"

#include "lib/message.h"
#include "lib/path.h"
#include "lib/units.h"
#include <stdlib.h>

bool single_calls_exist(const run_input *in) {
    return ranges_size(&in->totals.ranks[DUMPI_TOTALS_ONLY]) < in->rank_count;
}

char *single_calls_refusal(const char *path, const char *asker) {
    return memory_printf(
        "%s is a profile, and %s needs single calls; %s, or run the job without --profile to get a trace",
        path_shortened(path), asker ? asker : "this command",
        asker ? "leave that out" : "use 'dumpi stats', 'matrix', 'report', 'info' or 'check'");
}

static int refuse(const char *path, const char *asker) {
    char *text = single_calls_refusal(path, asker);
    int status = message_fail("%s", text);
    free(text);
    return status;
}

bool single_calls_demand(run_input *in, const char *asker) {
    if (single_calls_exist(in))
        return true;
    in->status = refuse(run_input_name(in), asker);
    return false;
}

const char *single_calls_end_text(dumpi_totals_kind kind) {
    return kind == DUMPI_TOTALS_AFTER_MAX_SIZE    ? "where the trace reached max_size"
           : kind == DUMPI_TOTALS_AFTER_FULL_DISK ? "where the disk was full"
                                                  : NULL;
}

static char *limit_of(const char *whose, dumpi_totals_kind kind, int64_t least_ns, int64_t most_ns) {
    if (kind == DUMPI_TOTALS_ONLY)
        return memory_printf("there is only a profile of %s", whose);
    output text = output_in_memory();
    units_text least = units_duration(least_ns), most = units_duration(most_ns);
    output_printf(&text, "the single calls of %s end ", whose);
    if (most_ns > 0 && strcmp(least.text, most.text) == 0)
        output_printf(&text, "after %s, ", most.text);
    else if (most_ns > 0)
        output_printf(&text, "after %s to %s, ", least.text, most.text);
    output_text(&text, single_calls_end_text(kind));
    return output_release(&text);
}

words single_calls_limits(const run_input *in) {
    words limits = {0};
    for (dumpi_totals_kind kind = 0; kind < TOTALS_KINDS; kind++) {
        if (!dumpi_totals_follow_calls(kind) || !in->totals.ranks[kind].count)
            continue;
        char *whose = ranges_named("rank", &in->totals.ranks[kind]);
        words_take(&limits, limit_of(whose, kind, in->totals.least_ns[kind], in->totals.most_ns[kind]));
        free(whose);
    }
    return limits;
}

static void tell(const char *limit) {
    message_say("%s; only 'dumpi stats', 'matrix' and 'report' cover the whole run", limit);
}

bool single_calls_demand_and_tell(run_input *in) {
    if (!single_calls_demand(in, NULL))
        return false;
    words limits = single_calls_limits(in);
    for (size_t i = 0; i < limits.count; i++)
        tell(limits.items[i]);
    words_free(&limits);
    return true;
}

bool single_calls_demand_of(const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    if (about->totals == DUMPI_TOTALS_ONLY) {
        refuse(about->path, NULL);
        return false;
    }
    if (dumpi_totals_follow_calls(about->totals)) {
        char *limit = limit_of(about->path, about->totals, 0, 0);
        tell(limit);
        free(limit);
    }
    return true;
}
