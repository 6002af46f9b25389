#include "classic/copy/draft.h"

#include "codec/layout.h"
#include "lib/memory.h"
#include "lib/message.h"
#include "lib/path.h"
#include <dumpi/samples.h>
#include <errno.h>
#include <stdlib.h>

enum { WRITE_SIZE = 256 << 10 };

static void check_system(draft *out, bool succeeded) {
    if (!succeeded)
        message_keep(out->error, "cannot write %s: %s", out->shown_path, strerror(errno));
}

static void check(draft *out, dumpi_result result, const dumpi_error *err) {
    const char *cause = result ? strstr(err->message, ": ") : NULL;
    if (result)
        message_keep(out->error, "%s: %s", out->shown_path, cause ? cause + 2 : err->message);
}

void draft_begin(draft *out, const draft_plan *plan, const char *path, const char *shown_path,
                 dumpi_error *error) {
    *out = (draft){.plan = plan, .path = path, .shown_path = shown_path, .error = error};
    if (plan->plain) {
        out->file = fopen(path, "wxe");
        check_system(out, out->file);
        plain_begin_body(&out->plain, plan->head.cpu_bias, plan->head.wall_bias);
        return;
    }
    dumpi_error err;
    out->own_path = memory_printf("%s%s", path, path_has_suffix(path, TRACE_SUFFIX) ? "" : TRACE_SUFFIX);
    check(out, writer_open(out->own_path, &plan->head, NULL, &out->own, &err), &err);
}

static bool put_plain(plain_file *to, const dumpi_call *call, const uint8_t version[3], int32_t cpu_bias,
                      int32_t wall_bias) {
    record stored = {.label = call->signature->label,
                     .mask = call->mask,
                     .present = call->present,
                     .cpu_start = stamp_of(call->cpu_start_ns, cpu_bias),
                     .cpu_end = stamp_of(call->cpu_end_ns, cpu_bias),
                     .wall_start = stamp_of(call->start_ns, wall_bias),
                     .wall_end = stamp_of(call->end_ns, wall_bias),
                     .thread = call->thread,
                     .counter_count = (uint16_t)call->counter_count,
                     .counters = call->counters};
    memcpy(stored.args, call->args, call->signature->param_count * sizeof *stored.args);
    return plain_put_record(to, &stored, CLASSIC_VERSION(version[0], version[1], version[2]));
}

bool draft_fits_plain(const dumpi_call *call, const uint8_t version[3], buffer *scratch) {
    if (call->flags & DUMPI_IS_EXTENDED || call->thread > UINT16_MAX)
        return false;
    buffer_clear(scratch);
    plain_file trial = {.pending = *scratch};
    bool fits = put_plain(&trial, call, version, 0, 0);
    *scratch = trial.pending;
    return fits;
}

/* The writer takes true values. The caller frees `*widened`. */
static void widen(dumpi_call *call, dumpi_value *args, int64_t **widened) {
    const layout *plan = layout_of(call->signature->label);
    call->args = memcpy(args, call->args, call->signature->param_count * sizeof *args);
    for (unsigned i = 0; i < plan->field_count; i++) {
        const field *item = &plan->fields[i];
        dumpi_value *value = &args[item->param];
        bool absent = item->root_only && args[plan->rank_param].number != args[plan->root_param].number;
        if (absent || (item->wire == WIRE_DATATYPE && item->shape == DUMPI_SHAPE_SCALAR && !value->number))
            call->present &= ~(1U << item->param);
        if (!(call->present >> item->param & 1))
            continue;
        if (item->shape == DUMPI_SHAPE_SCALAR) {
            value->number = wire_widen(item->wire, value->number);
        } else if (item->wire == WIRE_ERRCODE) {
            *widened = memory_resize(*widened, (size_t)value->number + 1, sizeof **widened);
            for (int64_t k = 0; k < value->number; k++)
                (*widened)[k] = wire_widen(item->wire, value->numbers[k]);
            value->numbers = *widened;
        }
    }
}

void draft_call(draft *out, const dumpi_call *call) {
    if (out->error->result)
        return;
    const draft_plan *plan = out->plan;
    out->held[call->signature->label]++;
    for (size_t i = 0; !plan->plain && call->fold && i < call->fold->part_count; i++)
        out->held[call->fold->parts[i].signature->label] += call->fold->parts[i].count;
    if (plan->plain) {
        put_plain(&out->plain, call, plan->version, plan->head.cpu_bias, plan->head.wall_bias);
        check_system(out, plain_drain(&out->plain, out->file, WRITE_SIZE));
        return;
    }
    dumpi_call copy = *call;
    dumpi_value args[DUMPI_MAX_ARGS];
    int64_t *widened = NULL;
    if (plan->stored && !(call->flags & DUMPI_IS_EXTENDED))
        widen(&copy, args, &widened);
    dumpi_error err;
    check(out, writer_call(out->own, &copy, &err), &err);
    free(widened);
}

void draft_define(void *out, const dumpi_definition *definition) {
    draft *to = out;
    dumpi_error err;
    if (to->own && !to->error->result)
        check(to, writer_define(to->own, definition, &err), &err);
}

void draft_copy_paths(draft *out, const dumpi_trace *trace) {
    const dumpi_trace_info *about = dumpi_trace_describe(trace);
    dumpi_error err;
    for (uint32_t number = 1; number <= about->frame_count && out->own && !out->error->result; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(trace, number);
        check(out,
              writer_frame(out->own, number, frame->caller ? frame->caller->number : 0, frame->site,
                           frame->function, frame->flags, &err),
              &err);
    }
    for (uint32_t path = 1; path <= about->path_count && out->own && !out->error->result; path++)
        check(out, writer_path(out->own, path, dumpi_trace_path(trace, path)->number, &err), &err);
}

void draft_define_sizes(draft *out, const int32_t *sizes, size_t count) {
    for (size_t id = 0; id < count; id++)
        if (sizes[id] || id == count - 1) /* the last gives the table its length */
            draft_define(out, &(dumpi_definition){
                                  .kind = DUMPI_KIND_DATATYPE, .id = (int64_t)id, .datatype = {sizes[id]}});
}

static uint64_t skipped(const draft *out, const draft_tail *tail, unsigned label) {
    return tail->made[label] > out->held[label] ? tail->made[label] - out->held[label] : 0;
}

static void put_plain_footer(draft *out, const draft_tail *tail) {
    uint32_t called[DUMPI_FOOTER_SLOTS] = {0}, ignored[DUMPI_FOOTER_SLOTS] = {0};
    for (unsigned label = 0; label < CLASSIC_LABELS; label++) {
        ignored[CLASSIC_LABELS] += ignored[label] = (uint32_t)skipped(out, tail, label);
        called[CLASSIC_LABELS] += called[label] = (uint32_t)out->held[label] + ignored[label];
    }
    plain_put_footer(&out->plain, tail->footer_called ? tail->footer_called : called,
                     tail->footer_called ? tail->footer_ignored : ignored);
}

static void end_plain(draft *out, const draft_tail *tail) {
    const prologue *head = &out->plan->head;
    plain_file *to = &out->plain;
    plain_header header = {.start_time = head->start_time,
                           .host = head->host,
                           .user = head->user,
                           .mesh_dimensions = head->mesh_dimensions,
                           .mesh_coordinates = head->mesh_coordinates,
                           .mesh_size = head->mesh_size};
    memcpy(header.version, out->plan->version, sizeof header.version);
    plain_put_header(to, &header);
    put_plain_footer(out, tail);
    plain_begin_list(to, INDEX_COUNTERS, head->counter_count);
    for (uint32_t i = 0; i < head->counter_count; i++)
        buffer_str16(&to->pending, head->counter_names[i]);
    plain_put_sizes(to, tail->sizes, (uint32_t)tail->size_count);
    plain_begin_list(to, INDEX_NAMES, (uint32_t)tail->facts->name_count);
    for (size_t i = 0; i < tail->facts->name_count; i++) {
        buffer_u64(&to->pending, tail->facts->names[i].key);
        buffer_str16(&to->pending, tail->facts->names[i].name);
    }
    plain_put_index(to);
    check_system(out, plain_drain(to, out->file, 0));
}

static void put_fact(draft *out, fact item) {
    dumpi_error err;
    if (!out->error->result)
        check(out, writer_fact(out->own, &item, &err), &err);
}

static void put_log(draft *out, fact_type type, const uint8_t *bytes, size_t length) {
    put_fact(out, (fact){type, .data = bytes, .data_length = length < WRITE_SIZE ? length : WRITE_SIZE});
    for (size_t at = WRITE_SIZE; at < length; at += WRITE_SIZE)
        put_fact(out, (fact){type, .data = bytes + at,
                             .data_length = length - at < WRITE_SIZE ? length - at : WRITE_SIZE});
}

void draft_copy_samples(draft *out, dumpi_trace *trace) {
    if (!out->own || !dumpi_trace_is_sampled(trace))
        return;
    size_t length;
    const void *bytes = dumpi_trace_stored_sample_addresses(trace, &length);
    put_log(out, FACT_SAMPLE_ADDRESSES, bytes, length);
    dumpi_error err;
    if (dumpi_trace_stored_samples(trace, &bytes, &length, &err))
        message_keep(out->error, "%s", err.message);
    else if (length)
        put_log(out, FACT_SAMPLES, bytes, length);
}

static void put_facts(draft *out, const dumpi_trace_info *facts) {
    for (size_t i = 0; i < facts->property_count; i++)
        put_fact(out, (fact){.type = FACT_PROPERTY,
                             .name = facts->properties[i].name,
                             .value = facts->properties[i].value});
    for (size_t i = 0; i < facts->keyval_count; i++)
        put_fact(
            out,
            (fact){.type = FACT_KEYVAL, .name = facts->keyvals[i].name, .value = facts->keyvals[i].value});
    for (size_t i = 0; i < facts->name_count; i++)
        put_fact(out, (fact){.type = FACT_NAME, .key = facts->names[i].key, .name = facts->names[i].name});
    for (size_t i = 0; i < facts->address_count; i++) {
        const dumpi_code_address *code = &facts->addresses[i];
        put_fact(out, (fact){.type = FACT_ADDRESS,
                             .key = code->address,
                             .offset = code->offset,
                             .name = code->file,
                             .value = code->build_id});
    }
}

static void end_own(draft *out, const draft_tail *tail) {
    put_facts(out, tail->facts);
    if (tail->totals)
        put_fact(out, (fact){.type = FACT_TOTALS, .data = tail->totals, .data_length = tail->totals_length});
    if (out->error->result)
        return;
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++)
        writer_count_skipped(out->own, label, skipped(out, tail, label));
    dumpi_error err;
    check(out, writer_close(out->own, tail->ending, &err), &err);
    out->own = NULL;
    if (!out->error->result)
        check_system(out, rename(out->own_path, out->path) == 0);
}

bool draft_end(draft *out, const draft_tail *tail) {
    if (tail && !out->error->result)
        (out->plan->plain ? end_plain : end_own)(out, tail);
    if (out->own)
        writer_discard(out->own);
    if (out->file)
        check_system(out, fclose(out->file) == 0);
    buffer_free(&out->plain.pending);
    free(out->own_path);
    return tail && !out->error->result;
}
