#include "trace/samples.h"

#include "base/error.h"
#include "container/sample_log.h"
#include "container/totals.h"
#include "trace/trace.h"
#include <dumpi/samples.h>
#include <stdlib.h>

/* ---- Addresses ---- */

typedef struct sampled_addresses {
    size_t count;
    bool is_malformed;   /* after those */
    uint64_t *by_number; /* with 0 for none */
    dumpi_sampled_code sorted[];
} sampled_addresses;

static int by_address(const void *left, const void *right) {
    uint64_t a = ((const dumpi_sampled_code *)left)->code.address,
             b = ((const dumpi_sampled_code *)right)->code.address;
    return (a > b) - (a < b);
}

static size_t count_addresses(cursor in) {
    size_t count = 0;
    for (address_item item; address_log_next(&in, &item);)
        count += !item.file;
    return count;
}

/* False without memory. */
static bool decode_addresses(cursor in, sampled_addresses *out) {
    buffer modules = {0};
    buffer_append(&modules, &(address_item){.file = "", .build_id = ""}, sizeof(address_item));
    for (address_item item; !modules.failed && address_log_next(&in, &item);) {
        if (item.file) {
            buffer_append(&modules, &item, sizeof item);
            continue;
        }
        if ((in.overrun = item.module >= modules.length / sizeof item))
            break;
        const address_item *module = (const address_item *)(const void *)modules.bytes + item.module;
        uint64_t address = module->offset + item.offset;
        out->sorted[out->count++] =
            (dumpi_sampled_code){{address, item.offset, module->file, module->build_id},
                                 item.to_function ? address - (item.to_function - 1) : 0};
        out->by_number[out->count] = address;
    }
    out->is_malformed = in.overrun;
    qsort(out->sorted, out->count, sizeof *out->sorted, by_address);
    bool has_memory = !modules.failed;
    buffer_free(&modules);
    return has_memory;
}

/* NULL without memory. Threads that get here at once each read the log, and one's result is kept. */
static const sampled_addresses *addresses_of(const dumpi_trace *trace) {
    trace_samples *samples = (trace_samples *)&trace->samples;
    sampled_addresses *made = atomic_load(&samples->decoded), *other = NULL;
    if (made || samples->addresses.failed)
        return made;
    cursor in = cursor_over(samples->addresses.bytes, samples->addresses.length);
    size_t count = count_addresses(in);
    made = calloc(1, sizeof *made + count * sizeof *made->sorted + (count + 1) * sizeof *made->by_number);
    if (!made)
        return NULL;
    made->by_number = (uint64_t *)(void *)(made->sorted + count);
    if (decode_addresses(in, made) && atomic_compare_exchange_strong(&samples->decoded, &other, made))
        return made;
    free(made);
    return other;
}

const dumpi_sampled_code *dumpi_trace_sampled_code(const dumpi_trace *trace, uint64_t address) {
    const sampled_addresses *all = addresses_of(trace);
    dumpi_sampled_code wanted = {.code.address = address};
    return all ? bsearch(&wanted, all->sorted, all->count, sizeof wanted, by_address) : NULL;
}

const dumpi_sampled_code *dumpi_trace_sampled_code_at(const dumpi_trace *trace, size_t index) {
    const sampled_addresses *all = addresses_of(trace);
    return all && index < all->count ? &all->sorted[index] : NULL;
}

/* ---- Samples ---- */

typedef struct reading {
    const dumpi_trace *trace;
    const sampled_addresses *addresses;
    void (*visit)(void *context, const dumpi_sample *sample);
    void *context;
    /* A path comes after the samples that it belongs to, so a first pass lists that of each stretch. */
    buffer paths;
    size_t stretch_of[LIMIT_SAMPLE_LANES]; /* from 1, or 0 between two */
} reading;

static uint32_t defined_path(const dumpi_trace *trace, uint32_t path) {
    return path <= trace->info.path_count ? path : 0;
}

/* Returns what is wrong, or NULL. */
static const char *pass_over_log(reading *on, cursor in, bool is_first) {
    memset(on->stretch_of, 0, sizeof on->stretch_of);
    size_t stretches = 0, *current = on->stretch_of;
    int64_t last_ns = 0;
    dumpi_sample sample = {.flags = DUMPI_SAMPLE_WORKER};
    for (sample_item item; !on->paths.failed && sample_log_next(&in, &last_ns, &item);) {
        if (item.kind == SAMPLE_LANE) {
            current = &on->stretch_of[item.number];
            sample.thread = item.value ? (uint32_t)(item.value - 1) : 0;
            sample.flags = item.value ? 0 : DUMPI_SAMPLE_WORKER;
        } else if (item.kind == SAMPLE_WEIGHT) {
            sample.count = item.number;
            sample.time_ns = item.value;
        } else if (item.kind == SAMPLE_PATH) {
            if (is_first && *current)
                put_u16(on->paths.bytes + 2 * (*current - 1), (uint16_t)defined_path(on->trace, item.number));
            *current = 0;
        } else if (item.number > on->addresses->count) {
            return "a sample has an unknown address";
        } else if (is_first) {
            if (!*current) {
                buffer_u16(&on->paths, 0);
                *current = ++stretches;
            }
        } else {
            *current = *current ? *current : ++stretches;
            sample.address = on->addresses->by_number[item.number];
            sample.path = sample.flags ? 0 : load_u16(on->paths.bytes + 2 * (*current - 1));
            sample.at_ns = summed_time(on->trace, item.value);
            on->visit(on->context, &sample);
        }
    }
    return in.overrun ? "the samples are malformed" : NULL;
}

/* The samples of an unfinished trace are in memory. `storage` is for those of a finished one. */
static dumpi_result load_log(const dumpi_trace *trace, buffer *storage, cursor *log, dumpi_error *err) {
    const section *part = directory_find(&trace->directory, SECTION_SAMPLES);
    dumpi_result result = part ? directory_load(&trace->bin, part, storage, err) : DUMPI_OK;
    const buffer *bytes = part ? storage : &trace->samples.log;
    *log = cursor_over(bytes->bytes, result ? 0 : bytes->length);
    return !result && bytes->failed ? error_no_memory(err) : result;
}

static dumpi_result visit_single_ones(reading *on, dumpi_error *err) {
    const dumpi_trace *trace = on->trace;
    buffer storage = {0};
    cursor log;
    dumpi_result result = load_log(trace, &storage, &log, err);
    const char *fault = pass_over_log(on, log, true);
    const section *part = directory_find(&trace->directory, SECTION_SAMPLES);
    if (on->paths.failed)
        result = error_no_memory(err);
    else if (fault)
        result = input_damaged(facts_input(trace), part ? part->offset : 0, err, "%s", fault);
    else
        pass_over_log(on, log, false);
    buffer_free(&storage);
    return result;
}

/* A killed rank may have counted samples at an address that it had not logged yet. */
static void visit_summed_ones(const reading *on) {
    const dumpi_trace *trace = on->trace;
    cursor in = cursor_over(trace->summed.bytes.bytes, trace->summed.bytes.length);
    for (total item; totals_next(&in, &item);) {
        int64_t count = item.value.sums[SAMPLED_COUNT], time_ns = item.value.sums[SAMPLED_NS];
        if (item.key.kind != TOTAL_SAMPLED || count <= 0 || time_ns < 0)
            continue;
        uint32_t number = (uint32_t)item.key.index <= on->addresses->count ? (uint32_t)item.key.index : 0;
        bool is_worker = item.key.variant & SAMPLED_WORKER;
        on->visit(on->context,
                  &(dumpi_sample){.address = on->addresses->by_number[number],
                                  .thread = is_worker ? 0 : (uint32_t)item.key.extra,
                                  .path = is_worker ? 0 : defined_path(trace, item.key.path),
                                  .flags = DUMPI_SAMPLE_SUMMED | (is_worker ? DUMPI_SAMPLE_WORKER : 0u),
                                  .count = count < UINT32_MAX ? (uint32_t)count : UINT32_MAX,
                                  .time_ns = time_ns});
    }
}

bool dumpi_trace_is_sampled(const dumpi_trace *trace) {
    return trace->samples.is_sampled;
}

dumpi_result dumpi_trace_each_sample(const dumpi_trace *trace,
                                     void (*visit)(void *context, const dumpi_sample *sample), void *context,
                                     dumpi_error *err) {
    if (!trace->samples.is_sampled)
        return DUMPI_OK;
    const sampled_addresses *addresses = addresses_of(trace);
    if (addresses && addresses->is_malformed)
        return facts_damaged(trace, err, "the addresses of the samples are malformed");
    reading *on = addresses ? calloc(1, sizeof *on) : NULL;
    if (!on)
        return error_no_memory(err);
    on->trace = trace;
    on->addresses = addresses;
    on->visit = visit;
    on->context = context;
    dumpi_result result = visit_single_ones(on, err);
    if (!result)
        visit_summed_ones(on);
    buffer_free(&on->paths);
    free(on);
    return result;
}

const void *dumpi_trace_stored_sample_addresses(const dumpi_trace *trace, size_t *length) {
    *length = trace->samples.addresses.length;
    return trace->samples.addresses.bytes;
}

dumpi_result dumpi_trace_stored_samples(dumpi_trace *trace, const void **bytes, size_t *length,
                                        dumpi_error *err) {
    cursor log;
    dumpi_result result = load_log(trace, &trace->samples.log, &log, err);
    *bytes = log.at;
    *length = cursor_left(&log);
    return result;
}

void trace_samples_free(trace_samples *samples) {
    buffer_free(&samples->addresses);
    buffer_free(&samples->log);
    free(samples->decoded);
}
