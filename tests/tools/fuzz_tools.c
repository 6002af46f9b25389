/* The input is the .bin files of a run, one after the other. It goes through the printers and the analyses.
 */
#include "../fuzz/harness.h"
#include "analysis/report/compose.h"
#include "base/checksum.h"
#include "classic/text/sections.h"
#include "convert/converter.h"
#include "fuzz_analyses.h"
#include "inspect/check/balance.h"
#include "inspect/dump/listing.h"
#include "inspect/hang/diagnosis.h"
#include "inspect/info/summary.h"
#include "lib/message.h"
#include "lib/threads.h"
#include "pass/survey.h"
#include "simulate/flatten/calls.h"
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FILES = 4, MOST_RANKS = 64 };

static void print_sections(output *out, const char *path) {
    dumpi_trace *stored;
    if (dumpi_trace_open(path, DUMPI_VIEW_STORED, &stored, NULL) != DUMPI_OK)
        return;
    sections_print(&(classic_text){out, stored, true}, stored, "HSKPAX");
    dumpi_trace_close(stored);
}

static void describe(output *out, run_input *in) {
    summary *all = memory_zeroed(1, sizeof *all);
    survey_files(in, true);
    summary_read(all, in, &(json){.out = out});
    for (line_format format = LINE_TEXT; format <= LINE_CSV; format++)
        listing_print(out, in, (line_style){format, format == LINE_JSON, .paths = true});
    for (size_t i = 0; i < in->rank_count; i++)
        print_sections(out, dumpi_run_file_at(in->run, i)->path);
    summary_print(out, all, in, false);
    summary_json_run(&(json){.out = out}, all, in);
    summary_free(all);
    free(all);
}

static void diagnose(output *out, run_input *in) {
    reader from;
    if (!survey_atlas(in))
        return;
    job whole;
    diagnosis_make(&whole, in, &from, 0);
    report_text(out, &whole, false);
    report_json(out, &whole);
    job_free(&whole);
    semantics found = {.list.style.keeps_all = true};
    semantics_check(&found, in, false);
    survey_files(in, false);
    balance_check(&found, in);
    semantics_print(out, &found, true);
    faults_free(&found.list);
    reader_close(&from);
}

static void ignore_call(void *context, const flat_call *call) {
    (void)context, (void)call;
}

static void flatten(output *out, run_input *in) {
    (void)out;
    survey_files(in, true);
    const plan_options ways[] = {{.collectives = COLLECTIVES_KEEP, .scratch = "."},
                                 {.is_for_replay = true, .scratch = "."}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        plan *flat = plan_make(in, ways[i]);
        for (uint32_t rank = 0; flat && rank < flat->size; rank++)
            calls_emit(flat, rank, ignore_call, NULL, NULL);
        if (flat)
            plan_free(flat);
    }
}

static uint64_t input_sum;

/* One format for each input, since each makes files. */
static void export_one(output *out, run_input *in) {
    (void)out;
    static const converter *const formats[] = {&ctf_converter,     &heph_converter,     &ovni_converter,
                                               &paraver_converter, &perfetto_converter, &chrome_converter};
    const converter *format = formats[input_sum % COUNT_OF(formats)];
    destination dest = {"export", .force = ""};
    survey_files(in, true);
    if (!destination_begin(&dest, format->shape, (sources){0}))
        return;
    conversion work = {.in = in, .out = &dest};
    format->write(&work);
    free(work.advice);
    destination_end(&dest, STATUS_FAILURE);
}

static void write_report(output *out, run_input *in) {
    survey_files(in, true);
    compose_report(out, in, false);
}

static void apply(void (*work)(output *, run_input *), const char *prefix) {
    run_input in = {0};
    run_input_parse(&in, NULL);
    if (!run_input_open(&in, prefix))
        return;
    output out = output_in_memory();
    if (in.about->size <= MOST_RANKS)
        work(&out, &in);
    output_free(&out);
    run_input_close(&in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char start[] = "DUMPIdumpi++P";
    enum { START_AT = 3 }; /* in a file */
    char name[32], *prefix = NULL;
    input_sum = checksum_of(data, size);
    threads_choose(1);
    harness_fresh_directory();
    for (unsigned rank = 0; rank < MOST_FILES && size > START_AT; rank++) {
        const uint8_t *next = memmem(data + START_AT + 1, size - START_AT - 1, start, strlen(start));
        size_t length = next ? (size_t)(next - data) - START_AT : size;
        snprintf(name, sizeof name, "t-%04u.bin", rank);
        const char *path = harness_write(name, data, length);
        if (!prefix)
            prefix = memory_printf("%.*s", (int)(strrchr(path, '-') - path), path);
        data += length;
        size -= length;
    }
    if (prefix) {
        apply(describe, prefix);
        apply(diagnose, prefix);
        apply(write_report, prefix);
        apply(fuzz_analyses, prefix);
        apply(flatten, prefix);
        apply(export_one, prefix);
    }
    free(prefix);
    return 0;
}
