#include "harness.h"

#include <dirent.h>
#include <dumpi/samples.h>
#include <dumpi/totals.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char directory[1024];
static volatile uint64_t touched; /* keeps the reads, so that the sanitizers see them */

void require(bool promise, const char *what) {
    if (!promise) {
        fprintf(stderr, "broken promise: %s\n", what);
        abort();
    }
}

static void empty_directory(void) {
    DIR *folder = opendir(directory);
    require(folder, directory);
    for (const struct dirent *found; (found = readdir(folder));)
        unlinkat(dirfd(folder), found->d_name, 0);
    closedir(folder);
}

static void remove_directory(void) {
    empty_directory();
    rmdir(directory);
}

const char *harness_fresh_directory(void) {
    if (!*directory) {
        /* Recovery waits for the disk, so a directory in memory is many times faster. */
        snprintf(directory, sizeof directory, "%s/dumpi-fuzz.XXXXXX",
                 access("/dev/shm", W_OK) ? "/tmp" : "/dev/shm");
        require(mkdtemp(directory), "a scratch directory");
        atexit(remove_directory);
    }
    empty_directory();
    return directory;
}

const char *harness_path(const char *name) {
    static char paths[8][sizeof directory + 64];
    static unsigned turn;
    char *path = paths[turn++ % 8];
    snprintf(path, sizeof *paths, "%s/%s", directory, name);
    return path;
}

const char *harness_write(const char *name, const void *bytes, size_t length) {
    const char *path = harness_path(name);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0, path);
    return path;
}

static void touch_text(const char *text) {
    touched += text ? strlen(text) : 0;
}

static void touch_value(const dumpi_value *value, dumpi_shape shape) {
    if (shape == DUMPI_SHAPE_SCALAR)
        return;
    require(shape != DUMPI_SHAPE_TEXT || value->text[value->number] == '\0', "a text ends in a NUL");
    require(shape != DUMPI_SHAPE_STATUS || value->number == 1, "a status is one");
    require(shape != DUMPI_SHAPE_TRIPLES || value->number % 3 == 0, "triples are whole");
    for (int64_t i = 0; i < value->number && shape != DUMPI_SHAPE_TEXT; i++) {
        if (shape == DUMPI_SHAPE_VECTOR || shape == DUMPI_SHAPE_TRIPLES)
            touched += (uint64_t)value->numbers[i];
        else if (shape == DUMPI_SHAPE_TEXTS || shape == DUMPI_SHAPE_TEXT_LISTS)
            touch_value(&value->items[i], shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS);
        else
            touched += (uint64_t)value->statuses[i].cancelled;
    }
}

static void touch_call(const dumpi_trace *trace, const dumpi_call *call) {
    require(call->present >> call->signature->param_count == 0, "only parameters are present");
    for (unsigned i = 0; i < call->signature->param_count; i++) {
        const dumpi_param *param = &call->signature->params[i];
        dumpi_name_space space;
        if (!(call->present >> i & 1))
            continue;
        touch_value(&call->args[i], param->shape);
        touch_text(dumpi_trace_value_name(trace, param->kind, call->args[i].number, &space));
        touch_text(dumpi_stored_value_text(param->kind, call->args[i].number, &space));
        if (param->kind == DUMPI_KIND_FUNCTION)
            touch_text(dumpi_trace_function_name(trace, (uint64_t)call->args[i].number));
    }
    for (size_t i = 0; i < call->counter_count; i++)
        touch_text(dumpi_trace_describe(trace)->counter_names[i]);
    touched += (uint64_t)dumpi_trace_calendar_time(trace, call->end_ns) +
               !dumpi_trace_code_address(trace, call->site);
    const dumpi_frame *frame = dumpi_trace_path(trace, call->path);
    require(frame ? frame->site == call->site && frame->depth <= 256 : !call->path,
            "a path ends in its call's site");
    for (; frame; frame = frame->caller)
        require(frame == dumpi_trace_frame(trace, frame->number) &&
                    frame->depth == 1 + (frame->caller ? frame->caller->depth : 0),
                "frames lead outwards");
}

static void touch_definition(void *context, const dumpi_definition *definition) {
    (void)context;
    touch_text(definition->name);
}

static void touch_peer(void *trace, const dumpi_peer_total *total) {
    require(
        total->signature && total->bytes >= 0 &&
            (total->peer == DUMPI_RANK_UNKNOWN || (uint32_t)total->peer < dumpi_trace_describe(trace)->size),
        "a peer is in the job");
}

static void touch_row(const dumpi_trace *trace, const dumpi_total_row *row) {
    const dumpi_frame *frame = dumpi_trace_path(trace, row->path);
    require(frame ? frame->site == row->site : !row->path, "a path ends in its row's site");
    require(row->time_ns >= 0 && row->cpu_ns >= 0 && row->shortest_ns >= 0 && row->bytes_sent >= 0 &&
                row->left <= row->count,
            "sums are not negative");
    for (size_t i = 0; i < row->size_count; i++)
        require(row->sizes[i].kind <= DUMPI_SIZES_OF_WRITES && row->sizes[i].bits <= DUMPI_SIZE_UNKNOWN,
                "a size class exists");
    for (size_t i = 0; i < row->counter_count; i++)
        require(row->counters[i].counter < dumpi_trace_describe(trace)->counter_count, "a counter exists");
}

static void touch_totals(dumpi_trace *trace) {
    enum { MOST_RANKS = 4096 };
    dumpi_totals *totals;
    if (dumpi_totals_open(trace, &totals, NULL) != DUMPI_OK)
        return;
    const dumpi_total_row *row;
    for (size_t i = 0; (row = dumpi_totals_row_at(totals, i)); i++) {
        touch_row(trace, row);
        touched += dumpi_totals_calls_lacking(totals, row->signature->label);
    }
    for (dumpi_peer_kind kind = 0; kind <= DUMPI_PEER_GOT; kind++)
        if (kind != DUMPI_PEER_SHARED || dumpi_trace_describe(trace)->size <= MOST_RANKS)
            touched += dumpi_totals_each_peer(totals, kind, touch_peer, trace, NULL);
    const dumpi_total_series *series;
    for (size_t i = 0; (series = dumpi_totals_series_at(totals, i)); i++) {
        for (const dumpi_total_sample *at = series->samples + 1; at < series->samples + series->sample_count;
             at++)
            require(at->at_ns >= at[-1].at_ns && at->calls >= at[-1].calls && at->time_ns >= at[-1].time_ns &&
                        at->polling_ns >= at[-1].polling_ns && at->bytes_sent >= at[-1].bytes_sent,
                    "a series never falls");
        require(dumpi_totals_until(totals, series->samples[1].at_ns / 2).time_ns >= 0, "nor does their sum");
    }
    dumpi_totals_close(totals);
}

static void touch_sample(void *trace, const dumpi_sample *sample) {
    const dumpi_sampled_code *in = dumpi_trace_sampled_code(trace, sample->address);
    require(in || !sample->address, "a sample's address is known");
    require(sample->time_ns >= 0 && (!sample->path || dumpi_trace_path(trace, sample->path)),
            "a sample's time and path are sound");
    touch_text(in ? in->code.file : NULL);
    touch_text(in ? in->code.build_id : NULL);
}

static void read_all(const char *path, dumpi_view view) {
    dumpi_trace *trace;
    dumpi_error err;
    if (dumpi_trace_open(path, view, &trace, &err) != DUMPI_OK) {
        require(strstr(err.message, directory), "an error names the file");
        return;
    }
    const dumpi_trace_info *info = dumpi_trace_describe(trace);
    touch_text(info->host);
    for (size_t i = 0; i < info->keyval_count; i++)
        touch_text(info->keyvals[i].value);
    touch_totals(trace);
    touched += dumpi_trace_each_sample(trace, touch_sample, trace, NULL);
    const int32_t *sizes;
    size_t count;
    if (dumpi_trace_type_sizes(trace, &sizes, &count, NULL) == DUMPI_OK && count)
        touched += (uint64_t)sizes[count - 1];
    dumpi_trace_on_definition(trace, touch_definition, NULL);
    const dumpi_call *call;
    int64_t middle_ns = 0;
    unsigned turn = 0;
    for (dumpi_result result; (result = dumpi_trace_next(trace, &call, NULL)) != DUMPI_END;) {
        if (++turn % 4 == 0) /* without a handler, definitions are passed over */
            dumpi_trace_on_definition(trace, turn % 8 ? NULL : touch_definition, NULL);
        if (result == DUMPI_OK) {
            touch_call(trace, call);
            middle_ns = dumpi_trace_progress(trace) <= 0.75 ? call->end_ns : middle_ns;
        }
        require(dumpi_trace_progress(trace) >= 0 && dumpi_trace_progress(trace) <= 1, "progress is a share");
    }
    uint64_t number = 0;
    if (!dumpi_trace_seek_time(trace, middle_ns, &number, NULL) && !dumpi_trace_next(trace, &call, NULL))
        touched += dumpi_trace_is_past(trace, middle_ns);
    if (!dumpi_trace_seek_call(trace, number / 2, NULL) && !dumpi_trace_next(trace, &call, NULL))
        touch_call(trace, call);
    dumpi_trace_close(trace);
}

void harness_exercise(const char *path) {
    read_all(path, DUMPI_VIEW_TRUE);
    read_all(path, DUMPI_VIEW_STORED);
    dumpi_error err;
    uint64_t before, after;
    bool sound = dumpi_trace_verify(path, NULL, NULL, &before, NULL) == DUMPI_OK;
    dumpi_recovery outcome;
    if (dumpi_trace_recover(path, &outcome, NULL) != DUMPI_OK || outcome == DUMPI_RECOVERY_NEEDLESS)
        return;
    dumpi_result result = dumpi_trace_verify(path, NULL, NULL, &after, &err);
    require(!sound || (result == DUMPI_OK && after == before),
            "a sound trace stays sound when it is recovered");
}
