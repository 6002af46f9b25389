#include "container/format.h"
#include "inspect/info/summary.h"
#include "lib/call_path.h"
#include <inttypes.h>
#include <stdlib.h>

static void write_pair(json *to, const char *name, const char *value) {
    json_key_from_trace(to, name);
    json_text(to, NULL, value);
}

static void write_pairs(json *to, const dumpi_trace_info *about) {
    json_open(to, "properties", '{');
    for (size_t i = 0; i < about->property_count; i++)
        if (!summary_setting_name(&about->properties[i]))
            write_pair(to, about->properties[i].name, about->properties[i].value);
    json_close(to, '}');
    json_open(to, "settings", '{');
    for (size_t i = 0; i < about->property_count; i++)
        if (summary_setting_name(&about->properties[i]))
            write_pair(to, summary_setting_name(&about->properties[i]), about->properties[i].value);
    json_close(to, '}');
    json_open(to, "keyvals", '{');
    for (size_t i = 0; i < about->keyval_count; i++)
        write_pair(to, about->keyvals[i].name, about->keyvals[i].value);
    json_close(to, '}');
}

static void write_numbers(json *to, const char *key, const int32_t *numbers, size_t count) {
    json_open(to, key, '[');
    for (size_t i = 0; i < count; i++)
        json_signed(to, NULL, numbers[i]);
    json_close(to, ']');
}

static void write_lists(json *to, const dumpi_trace_info *about) {
    json_open(to, "counters", '[');
    for (size_t i = 0; i < about->counter_count; i++)
        json_text(to, NULL, about->counter_names[i]);
    json_close(to, ']');
    json_open(to, "clock", '[');
    for (size_t i = 0; i < about->clock_sample_count; i++) {
        json_open(to, NULL, '{');
        json_signed(to, "local_ns", about->clock_samples[i].local_ns);
        json_signed(to, "offset_ns", about->clock_samples[i].offset_ns);
        json_signed(to, "error_ns", about->clock_samples[i].error_ns);
        json_close(to, '}');
    }
    json_close(to, ']');
    write_numbers(to, "mesh_coordinates", about->mesh_coordinates, about->mesh_dimensions);
    write_numbers(to, "mesh_size", about->mesh_size, about->mesh_dimensions);
}

static void write_unreturned(json *to, const dumpi_trace *trace, const dumpi_totals *totals, symbols *known) {
    json_open(to, "unreturned", '[');
    const dumpi_call_mark *call;
    for (size_t i = 0; (call = dumpi_totals_unreturned_at(totals, i)); i++) {
        json_open(to, NULL, '{');
        json_unsigned(to, "thread", call->thread);
        json_text(to, "call", call->signature->name);
        if (dumpi_totals_mask(totals) & DUMPI_HAS_WALL_TIME)
            json_signed(to, "start_ns", call->start_ns);
        call_path path = call_path_of(known, trace, call->path, call->site);
        call_path_json(to, &path);
        call_path_free(&path);
        json_close(to, '}');
    }
    json_close(to, ']');
}

static void write_samples(json *to, sample_total samples) {
    json_bool(to, "sampled", samples.ranks);
    json_unsigned(to, "samples", samples.count);
    json_signed(to, "sampled_ns", samples.time_ns);
}

void summary_json_rank(json *to, uint32_t rank, const dumpi_trace *trace, call_total calls,
                       sample_total samples, const dumpi_totals *totals, symbols *known) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    json_open(to, NULL, '{');
    json_unsigned(to, "rank", rank);
    json_text(to, "path", about->path);
    json_unsigned(to, "bytes", about->bytes);
    json_unsigned(to, "plain_bytes", about->plain_bytes);
    json_bool(to, "packed", about->flags & DUMPI_TRACE_PACKED);
    json_text(to, "host", about->host);
    json_text(to, "state", trace_state_name(about->state));
    json_text(to, "ending", summary_ending(trace));
    json_bool(to, "classic", about->flags & DUMPI_TRACE_CLASSIC_FILE);
    json_unsigned(to, "calls_made", calls.made);
    json_unsigned(to, "calls_recorded", calls.held);
    json_unsigned(to, "calls_folded", calls.folded);
    json_unsigned(to, "calls_summed", calls.summed);
    write_samples(to, samples);
    if (totals) {
        json_text(to, "profile", dumpi_trace_property(trace, PROPERTY_PROFILE));
        write_unreturned(to, trace, totals, known);
    }
    json_unsigned(to, "first_call", about->first_call);
    write_pairs(to, about);
    write_lists(to, about);
    json_close(to, '}');
}

static void write_placement(json *to, const placement *places) {
    json_open(to, "hosts", '[');
    for (size_t i = 0; i < places->hosts.list.count; i++) {
        json_open(to, NULL, '{');
        json_text(to, "host", places->hosts.list.items[i].text);
        ranges_json(to, "ranks", &places->hosts.list.items[i].ranks);
        json_close(to, '}');
    }
    json_close(to, ']');
    json_open(to, "shared_cores", '[');
    for (size_t i = 0; i < places->shared.count; i++) {
        json_open(to, NULL, '{');
        json_text(to, "host", places->shared.items[i].host);
        ranges_json(to, "ranks", &places->shared.items[i].ranks);
        ranges_json(to, "cores", &places->shared.items[i].cores);
        json_close(to, '}');
    }
    json_close(to, ']');
}

void summary_json_run(json *to, const summary *all, const run_input *in) {
    const dumpi_run_info *run = in->about;
    char *run_id = run->run_id ? memory_printf("%016" PRIx64, run->run_id) : NULL;
    json_text(to, "prefix", run->prefix);
    json_text(to, "meta", run->meta_path);
    json_text(to, "run_id", run_id);
    free(run_id);
    json_unsigned(to, "ranks", run->size);
    ranges_json(to, "missing_ranks", &in->missing);
    json_text(to, "user", run->user);
    json_text(to, "host", run->host);
    json_signed(to, "start_time", run->start_time);
    json_unsigned(to, "bytes", all->bytes);
    write_placement(to, &all->places);
    static const char *const scope_keys[SUMMARY_SCOPE_KINDS] = {"comms", "windows", "files"};
    for (size_t i = 0; all->atlas && i < COUNT_OF(scope_keys); i++)
        scopes_json(to, scope_keys[i], &all->scopes[i]);
    json_unsigned(to, "calls_made", all->total.made);
    json_unsigned(to, "calls_recorded", all->total.held);
    json_unsigned(to, "calls_folded", all->total.folded);
    json_unsigned(to, "calls_summed", all->total.summed);
    write_samples(to, all->samples);
    json_open(to, "calls", '{');
    for (size_t i = 0; i < COUNT_OF(all->calls) && all->calls[i].made; i++) {
        json_open(to, all->calls[i].signature->name, '{');
        json_unsigned(to, "made", all->calls[i].made);
        json_unsigned(to, "recorded", all->calls[i].held);
        if (all->calls[i].folded)
            json_unsigned(to, "folded", all->calls[i].folded);
        if (all->calls[i].summed)
            json_unsigned(to, "summed", all->calls[i].summed);
        json_close(to, '}');
    }
    json_close(to, '}');
}
