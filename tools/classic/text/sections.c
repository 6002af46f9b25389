#include "classic/text/sections.h"

#include "lib/message.h"
#include "lib/progress.h"
#include <inttypes.h>
#include <time.h>

enum { CALLS_PER_PROGRESS = 1 << 14 };

static void print_line(const classic_text *to, const char *start, const char *from_trace) {
    output_text(to->out, start);
    records_print_string(to, from_trace);
    output_char(to->out, '\n');
}

static void print_mesh(output *out, const char *name, const int32_t *numbers, size_t count) {
    output_printf(out, "%s=[", name);
    for (size_t i = 0; i < count; i++)
        output_printf(out, "%s%d", i ? ", " : "", numbers[i]);
    output_text(out, "]\n");
}

static void print_header(const classic_text *to, const dumpi_trace_info *about) {
    time_t start = (time_t)about->start_time;
    char date[32];
    output_printf(to->out, "version=%d.%d.%d\nstarttime=%s", about->classic_version[0],
                  about->classic_version[1], about->classic_version[2],
                  ctime_r(&start, date) ? date : "(null)\n");
    print_line(to, "hostname=", about->host);
    print_line(to, "username=", about->user);
    output_printf(to->out, "meshdim=%zu\n", about->mesh_dimensions);
    print_mesh(to->out, "meshsize", about->mesh_size, about->mesh_dimensions);
    print_mesh(to->out, "meshcrd", about->mesh_coordinates, about->mesh_dimensions);
}

static bool print_stream(const classic_text *to, dumpi_trace *trace) {
    records *printer = records_begin(to);
    bool whole = true;
    progress_begin("printing", true);
    for (uint64_t count = 1; !to->out->error; count++) {
        const dumpi_call *call;
        dumpi_error err;
        dumpi_result result = dumpi_trace_next(trace, &call, &err);
        if (result == DUMPI_END)
            break;
        if (result == DUMPI_OK) {
            records_print(printer, call);
        } else {
            output_flush(to->out);
            message_say("%s", err.message);
            whole = false;
        }
        if (count % CALLS_PER_PROGRESS == 0)
            progress_update(dumpi_trace_progress(trace));
    }
    progress_end();
    records_end(printer);
    return whole;
}

static void print_keyvals(const classic_text *to, const dumpi_trace_info *about) {
    output_printf(to->out, "Total keyvals: %zu\n", about->keyval_count);
    for (size_t i = 0; i < about->keyval_count; i++) {
        records_print_string(to, about->keyvals[i].name);
        print_line(to, "=", about->keyvals[i].value);
    }
}

static void print_footer(output *out, const dumpi_trace_info *about) {
    if (!about->footer_called) {
        message_say("%s has no footer", about->path);
        return;
    }
    for (unsigned label = 0; label < DUMPI_FOOTER_SLOTS; label++) {
        const dumpi_signature *signature = dumpi_signature_of(label);
        const char *name = label == DUMPI_FOOTER_SLOTS - 1 ? "MPI_ALL_FUNCTIONS" : signature->name;
        output_printf(out, "%s called %d times and ignored %d times\n", name,
                      (int32_t)about->footer_called[label], (int32_t)about->footer_ignored[label]);
    }
}

static void print_counter_names(const classic_text *to, const dumpi_trace_info *about) {
    output_printf(to->out, "Performance counters: %zu\n", about->counter_count);
    for (size_t i = 0; i < about->counter_count; i++)
        print_line(to, "    ", about->counter_names[i]);
}

static void print_function_names(const classic_text *to, const dumpi_trace_info *about) {
    for (size_t i = 0; i < about->name_count; i++) {
        output_printf(to->out, "Function address %" PRIu64, about->names[i].key);
        print_line(to, " has label ", about->names[i].name);
    }
}

static bool print_type_sizes(output *out, dumpi_trace *trace) {
    const int32_t *sizes;
    size_t count;
    dumpi_error err;
    if (dumpi_trace_type_sizes(trace, &sizes, &count, &err) != DUMPI_OK) {
        message_say("%s", err.message);
        return false;
    }
    for (size_t id = 0; id < count; id++) {
        dumpi_name_space space;
        output_printf(out, "Datatype %zu (%s) has size %d\n", id,
                      dumpi_stored_value_text(DUMPI_KIND_DATATYPE, (int64_t)id, &space), sizes[id]);
    }
    return true;
}

bool sections_print(const classic_text *to, dumpi_trace *trace, const char *chosen) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    bool whole = true;
    if (strchr(chosen, 'H'))
        print_header(to, about);
    if (strchr(chosen, 'S'))
        whole = print_stream(to, trace);
    if (strchr(chosen, 'K'))
        print_keyvals(to, about);
    if (strchr(chosen, 'F'))
        print_footer(to->out, about);
    if (strchr(chosen, 'P'))
        print_counter_names(to, about);
    if (strchr(chosen, 'A'))
        print_function_names(to, about);
    if (strchr(chosen, 'X'))
        whole &= print_type_sizes(to->out, trace);
    return whole;
}
