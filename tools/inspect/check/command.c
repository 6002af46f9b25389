#include "lib/command.h"
#include "container/format.h"
#include "inspect/check/balance.h"
#include "inspect/check/damage.h"
#include "inspect/check/semantics.h"
#include "lib/message.h"
#include "lib/path.h"
#include "lib/progress.h"
#include "lib/units.h"
#include "pass/survey.h"
#include <stdlib.h>

typedef struct checkup {
    const char *strict, *all_lines, *exact, *format; /* the options */
    run_input in;
    output out;
    output findings; /* of damage, as the elements of a JSON array */
    damage harm;
    semantics meaning;
    bool has_matched;
} checkup;

static int check_run(checkup *all, const char *path) {
    if (!run_input_open(&all->in, path))
        return STATUS_FAILURE;
    progress_begin("checking", false);
    damage_check_run(&all->harm, &all->out, &all->in);
    all->has_matched = survey_atlas(&all->in);
    if (all->has_matched)
        semantics_check(&all->meaning, &all->in, all->exact);
    if (all->has_matched && all->harm.has_totals) {
        survey_files(&all->in, false);
        balance_check(&all->meaning, &all->in);
    }
    return run_input_close(&all->in);
}

/* One rank's file that is too damaged to count as a run still has an offset to report. */
static bool is_unopenable_file(const char *path) {
    if (!path_has_suffix(path, TRACE_SUFFIX))
        return false;
    dumpi_run *run;
    if (dumpi_run_open(path, &run, NULL) != DUMPI_OK)
        return true;
    dumpi_run_close(run);
    return false;
}

static void print_json(checkup *all) {
    json to = {.out = &all->out};
    json_open(&to, NULL, '{');
    json_unsigned(&to, "ranks_read", all->harm.files);
    json_unsigned(&to, "calls", all->harm.calls);
    if (all->harm.has_totals)
        json_unsigned(&to, "calls_summed", all->harm.summed);
    json_open(&to, "damage", '[');
    output_text(to.out, output_string(&all->findings));
    json_close(&to, ']');
    semantics_json(&to, &all->meaning);
    output_text(to.out, "}\n");
}

static void print_ok(output *out, const damage *harm) {
    output_printf(out, "ok: %zu rank%s, ", harm->files, units_plural(harm->files));
    if (harm->calls || !harm->has_totals)
        output_printf(out, "%s call%s, ", units_count(harm->calls).text, units_plural(harm->calls));
    if (harm->has_totals)
        output_printf(out, "totals of %s call%s, ", units_count(harm->summed).text,
                      units_plural(harm->summed));
    output_printf(out, "no damage%s\n",
                  harm->classic_files ? " to the structure (sst-dumpi's files have no checksums)" : "");
}

static int conclude(checkup *all, const char *path, int status) {
    const damage *harm = &all->harm;
    if (harm->findings)
        message_say("damage in %zu of %zu file%s, first in %s", harm->damaged_files, harm->files,
                    units_plural(harm->files), harm->first_finding);
    bool is_json = all->meaning.list.style.is_json;
    if (!is_json)
        semantics_print(&all->out, &all->meaning, all->strict && all->has_matched);
    else if (harm->files)
        print_json(all);
    output_flush(&all->out);
    semantics_tell_unknown(&all->meaning);
    if (status == STATUS_SUCCESS && all->strict && semantics_faults(&all->meaning))
        status = message_fail("%s has no damage, but the program has faults", path);
    if (status == STATUS_SUCCESS && !is_json)
        print_ok(&all->out, harm);
    return status;
}

static int check_main(const command *self, int argc, char **argv) {
    static checkup all;
    const command_option options[] = {
        {"format", 0, "FORMAT", "text (the default) or json", &all.format},
        SELECTION_RANK_OPTION(all.in.choice),
        {"strict", 0, NULL, "exit 1 on the program's own faults too", &all.strict},
        {"all", 'a', NULL, "list every fault, not just the first of each kind", &all.all_lines},
        {"exact", 0, NULL, "match every message, even where the ranks' sums agree", &all.exact},
        RUN_INPUT_JOBS_OPTION(all.in),
        {0}};
    const char *path = command_parse_trace(self, options, argc, argv);
    bool is_json = command_choice(self, "format", "text|json", all.format);
    run_input_parse(&all.in, self);
    all.out = output_standard();
    all.findings = output_in_memory();
    json findings = {.out = &all.findings};
    all.harm.list = is_json ? &findings : NULL;
    all.meaning.list.style = (fault_style){all.all_lines != NULL, is_json};
    int status =
        is_unopenable_file(path) ? !damage_check_file(&all.harm, &all.out, path) : check_run(&all, path);
    status = conclude(&all, path, status);
    free(all.harm.first_finding);
    output_free(&all.findings);
    faults_free(&all.meaning.list);
    return output_finish(&all.out, status);
}

const command check_command = {
    .name = "check",
    .summary = "verify that a trace is whole and consistent",
    .operands = "TRACE",
    .description =
        "Reads all of a trace and verifies its checksums, its structure and its footer's counts.\n"
        "Names the file and offset of any damage. Then lists the program's own faults: unmatched\n"
        "messages, mismatched collectives and leaked requests, each with its call path. Exits 1 on\n"
        "damage or missing ranks and, with --strict, on such a fault. Of a profile's faults it finds\n"
        "only that a rank was sent more than it received.\n",
    .examples = "  dumpi check traces\n  dumpi check --strict traces\n",
    .main = check_main,
};
