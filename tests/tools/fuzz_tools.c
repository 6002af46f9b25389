/* The input is the .bin files of a run, one after the other. It goes through the printers and the analyses.
 */
#include "../fuzz/harness.h"
#include "analysis/report/compose.h"
#include "base/checksum.h"
#include "classic/text/sections.h"
#include "convert/converter.h"
#include "fuzz_analyses.h"
#include "inspect/check/semantics.h"
#include "inspect/dump/listing.h"
#include "inspect/hang/diagnosis.h"
#include "inspect/info/summary.h"
#include "lib/message.h"
#include "pass/parallel.h"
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

static void describe(output *out, tour *in) {
    summary *all = memory_zeroed(1, sizeof *all);
    tour_survey(in, true);
    summary_read(all, in, &(json){.out = out});
    for (line_format format = LINE_TEXT; format <= LINE_CSV; format++)
        listing_print(out, in, format, format == LINE_JSON);
    for (size_t i = 0; i < in->files_selected; i++)
        print_sections(out, tour_file(in, i)->path);
    summary_print(out, all, in, false);
    summary_json_run(&(json){.out = out}, all, in);
    summary_free(all);
    free(all);
}

static void diagnose(output *out, tour *in) {
    feed from;
    if (!feed_open(&from, in))
        return;
    job whole;
    diagnosis_make(&whole, &from);
    report_text(out, &whole, false);
    report_json(out, &whole);
    job_free(&whole);
    semantics found = {.list.keeps_all = true};
    semantics_check(&found, &from);
    semantics_print(out, &found, true);
    faults_free(&found.list);
    feed_close(&from);
}

static void ignore_call(void *context, const flat_call *call) {
    (void)context, (void)call;
}

static void flatten(output *out, tour *in) {
    (void)out;
    tour_survey(in, true);
    const plan_options ways[] = {{.collectives = COLLECTIVES_KEEP, .scratch = "."},
                                 {.faithful = true, .scratch = "."}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        plan *flat = plan_make(in, ways[i]);
        for (uint32_t rank = 0; flat && rank < flat->size; rank++)
            calls_give(flat, rank, ignore_call, NULL, NULL);
        if (flat)
            plan_free(flat);
    }
}

static uint64_t input_sum;

/* One format for each input, since each makes files. */
static void export_one(output *out, tour *in) {
    (void)out;
    static const converter *const formats[] = {&ctf_converter,     &heph_converter,     &ovni_converter,
                                               &paraver_converter, &perfetto_converter, &chrome_converter};
    const converter *format = formats[input_sum % COUNT_OF(formats)];
    destination stage;
    tour_survey(in, true);
    if (!destination_begin(&stage, "export", format->shape, true, (sources){0}))
        return;
    conversion work = {.choice = in->choice, .in = in, .out = &stage};
    format->write(&work);
    free(work.advice);
    destination_end(&stage, STATUS_FAILURE);
}

static void write_report(output *out, tour *in) {
    tour_survey(in, true);
    compose_report(out, in);
}

static void apply(void (*work)(output *, tour *), const char *prefix) {
    selection everything = {.from_ns = INT64_MIN, .to_ns = INT64_MAX};
    tour in;
    if (!tour_open(&in, prefix, &everything))
        return;
    output out = output_in_memory();
    if (in.about->size <= MOST_RANKS)
        work(&out, &in);
    output_free(&out);
    tour_close(&in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char start[] = "DUMPIdumpi++P";
    enum { START_AT = 3 }; /* in a file */
    char name[32], *prefix = NULL;
    input_sum = checksum_of(data, size);
    parallel_choose_jobs(1);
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
