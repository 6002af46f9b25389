/* A trace's properties, keyvals, function names, code addresses, call paths, totals and samples. */
#include "trace/trace.h"

#include "base/error.h"
#include <stdlib.h>

dumpi_result facts_add(dumpi_trace *trace, const fact *item, dumpi_error *err) {
    if (item->type == FACT_PATHS)
        buffer_append(&trace->paths.log, item->data, item->data_length);
    if (item->type == FACT_TOTALS)
        buffer_append(&trace->summed.bytes, item->data, item->data_length);
    if (item->type == FACT_SAMPLES)
        buffer_append(&trace->samples.log, item->data, item->data_length);
    if (item->type == FACT_SAMPLE_ADDRESSES) {
        buffer_append(&trace->samples.addresses, item->data, item->data_length);
        trace->samples.is_sampled = true;
    }
    if (item->type == FACT_FOLDED && item->key < DUMPI_LABEL_LIMIT)
        buffer_append(&trace->folded, &(label_count){(unsigned)item->key, {.folded = item->offset}, 0},
                      sizeof(label_count));
    if (item->type < FACT_PROPERTY || item->type > FACT_MODULE)
        return DUMPI_OK;
    const char *name = arena_text(&trace->storage, item->name, strlen(item->name));
    const char *value = *item->value ? arena_text(&trace->storage, item->value, strlen(item->value)) : "";
    if (!name || !value)
        return error_no_memory(err);
    if (item->type == FACT_NAME) {
        dumpi_named_key named = {item->key, name};
        buffer_append(&trace->names, &named, sizeof named);
    } else if (item->type == FACT_MODULE) {
        path_table_add_module(&trace->paths, item->key, &(dumpi_code_address){item->offset, 0, name, value});
    } else if (item->type == FACT_ADDRESS) {
        dumpi_code_address address = {item->key, item->offset, name, value};
        buffer_append(&trace->addresses, &address, sizeof address);
    } else {
        dumpi_property property = {name, value};
        buffer_append(item->type == FACT_KEYVAL ? &trace->keyvals : &trace->properties, &property,
                      sizeof property);
    }
    return DUMPI_OK;
}

static int order_of(uint64_t left, uint64_t right) {
    return (left > right) - (left < right);
}

/* These two sort pointers into one array. Equal items keep the order of the file. */
static int by_name(const void *left, const void *right) {
    const dumpi_property *a = *(const void *const *)left, *b = *(const void *const *)right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a > b) - (a < b);
}

static int by_key(const void *left, const void *right) {
    const dumpi_named_key *a = *(const void *const *)left, *b = *(const void *const *)right;
    return a->key != b->key ? order_of(a->key, b->key) : (a > b) - (a < b);
}

static int by_address(const void *left, const void *right) {
    return order_of(((const dumpi_code_address *)left)->address,
                    ((const dumpi_code_address *)right)->address);
}

/* NULL without memory. */
static void **sorted_pointers(arena *pool, const buffer *array, size_t size,
                              int (*compare)(const void *, const void *)) {
    size_t count = array->length / size;
    void **pointers = (void **)arena_take(pool, count * sizeof *pointers);
    if (!pointers)
        return NULL;
    for (size_t i = 0; i < count; i++)
        pointers[i] = array->bytes + i * size;
    qsort((void *)pointers, count, sizeof *pointers, compare);
    return pointers;
}

/* Leaves each name once, where it first stood, with its last value. */
static bool keep_latest(arena *pool, buffer *array) {
    void **sorted = sorted_pointers(pool, array, sizeof(dumpi_property), by_name);
    if (!sorted)
        return false;
    size_t count = array->length / sizeof(dumpi_property), kept = 0;
    dumpi_property *first = NULL;
    for (size_t i = 0; i < count; i++) {
        dumpi_property *item = sorted[i];
        if (first && strcmp(first->name, item->name) == 0) {
            first->value = item->value;
            item->name = NULL;
        } else {
            first = item;
        }
    }
    dumpi_property *items = (void *)array->bytes;
    for (size_t i = 0; i < count; i++)
        if (items[i].name)
            items[kept++] = items[i];
    array->length = kept * sizeof *items;
    return true;
}

/* A site may have a fact of its own as well. */
static size_t sort_addresses(buffer *array) {
    dumpi_code_address *items = (void *)array->bytes;
    size_t count = array->length / sizeof *items, kept = 0;
    if (count)
        qsort(items, count, sizeof *items, by_address);
    for (size_t i = 0; i < count; i++)
        if (!kept || items[i].address != items[kept - 1].address)
            items[kept++] = items[i];
    array->length = kept * sizeof *items;
    return kept;
}

const input *facts_input(const dumpi_trace *trace) {
    return directory_find(&trace->directory, SECTION_FACTS) ? &trace->bin : &trace->live;
}

uint64_t facts_offset(const dumpi_trace *trace) {
    const section *facts = directory_find(&trace->directory, SECTION_FACTS);
    return facts ? facts->offset : 0;
}

static dumpi_result read_clock(dumpi_trace *trace, dumpi_error *err) {
    static const char *const names[] = {PROPERTY_CLOCK_INIT, PROPERTY_CLOCK_FINALIZE};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = dumpi_trace_property(trace, names[i]);
        if (text && !clock_add_sample(&trace->clock, text))
            return facts_damaged(trace, err, "the property %s is not three times", names[i]);
    }
    trace->info.clock_samples = trace->clock.samples;
    trace->info.clock_sample_count = trace->clock.sample_count;
    return DUMPI_OK;
}

static dumpi_result publish_paths(dumpi_trace *trace, dumpi_error *err) {
    path_table *paths = &trace->paths;
    if (!path_table_survey(paths, &trace->addresses) || trace->addresses.failed)
        return error_no_memory(err);
    trace->info.addresses = (const void *)trace->addresses.bytes;
    trace->info.address_count = sort_addresses(&trace->addresses);
    trace->info.path_count = paths->path_count;
    trace->info.frame_count = paths->frame_count;
    return paths->fault ? facts_damaged(trace, err, "%s", paths->fault) : DUMPI_OK;
}

dumpi_result facts_publish(dumpi_trace *trace, dumpi_error *err) {
    dumpi_trace_info *info = &trace->info;
    trace->names_by_key = sorted_pointers(&trace->storage, &trace->names, sizeof *info->names, by_key);
    if (trace->properties.failed || trace->keyvals.failed || trace->names.failed || trace->counts.failed ||
        trace->folded.failed || !trace->names_by_key || !keep_latest(&trace->storage, &trace->properties) ||
        (!(info->flags & DUMPI_TRACE_CLASSIC_FILE) && !keep_latest(&trace->storage, &trace->keyvals)))
        return error_no_memory(err);
    counts_take_folded(trace);
    info->properties = (const void *)trace->properties.bytes;
    info->property_count = trace->properties.length / sizeof *info->properties;
    info->keyvals = (const void *)trace->keyvals.bytes;
    info->keyval_count = trace->keyvals.length / sizeof *info->keyvals;
    info->names = (const void *)trace->names.bytes;
    info->name_count = trace->names.length / sizeof *info->names;
    dumpi_result result = input_forgive(&trace->bin, publish_paths(trace, err));
    if (!result)
        result = input_forgive(&trace->bin, summed_survey(trace, err));
    return result ? result : input_forgive(&trace->bin, read_clock(trace, err));
}

static dumpi_result add_property(dumpi_trace *trace, const char *name, const char *value, dumpi_error *err) {
    return value ? facts_add(trace, &(fact){.type = FACT_PROPERTY, .name = name, .value = value}, err)
                 : error_no_memory(err);
}

/* A copy of the corrected times then carries the properties that go with them. */
static dumpi_result state_clock(dumpi_trace *trace, dumpi_error *err) {
    const clock_model *model = &trace->clock;
    dumpi_result result = model->has_epoch
                              ? add_property(trace, PROPERTY_CLOCK_EPOCH,
                                             arena_printf(&trace->storage, "%" PRId64, model->epoch_ns), err)
                              : DUMPI_OK;
    for (size_t i = 0; i < model->sample_count && !result; i++) {
        const dumpi_clock_sample *sample = &model->samples[i];
        result = add_property(trace, i ? PROPERTY_CLOCK_FINALIZE : PROPERTY_CLOCK_INIT,
                              arena_printf(&trace->storage, "%" PRId64 " %" PRId64 " %" PRId64,
                                           sample->local_ns, sample->offset_ns, sample->error_ns),
                              err);
    }
    if (!result && (trace->properties.failed || !keep_latest(&trace->storage, &trace->properties)))
        result = error_no_memory(err);
    trace->info.properties = (const void *)trace->properties.bytes;
    trace->info.property_count = trace->properties.length / sizeof *trace->info.properties;
    return result;
}

dumpi_result facts_set_clock(dumpi_trace *trace, const clock_model *model, dumpi_error *err) {
    size_t size = model->knot_count * sizeof *model->knots;
    void *knots = size ? arena_take(&trace->storage, size) : NULL;
    if (size && !knots)
        return error_no_memory(err);
    trace->clock = *model;
    trace->clock.knots = size ? memcpy(knots, model->knots, size) : NULL;
    trace->info.clock_sample_count = model->sample_count;
    trace->corrects = trace->view == DUMPI_VIEW_TRUE && clock_corrects(model);
    return trace->view == DUMPI_VIEW_TRUE ? state_clock(trace, err) : DUMPI_OK;
}

const char *dumpi_trace_property(const dumpi_trace *trace, const char *name) {
    for (size_t i = 0; i < trace->info.property_count; i++)
        if (strcmp(trace->info.properties[i].name, name) == 0)
            return trace->info.properties[i].value;
    return NULL;
}

const char *dumpi_trace_function_name(const dumpi_trace *trace, uint64_t key) {
    const dumpi_named_key *found = NULL;
    for (size_t low = 0, high = trace->info.name_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const dumpi_named_key *item = trace->names_by_key[middle];
        if (item->key < key) {
            low = middle + 1;
        } else {
            high = middle;
            found = item;
        }
    }
    return found && found->key == key ? found->name : NULL;
}

const dumpi_code_address *dumpi_trace_code_address(const dumpi_trace *trace, uint64_t address) {
    const dumpi_trace_info *info = &trace->info;
    dumpi_code_address wanted = {.address = address};
    return info->address_count
               ? bsearch(&wanted, info->addresses, info->address_count, sizeof wanted, by_address)
               : NULL;
}

const dumpi_frame *dumpi_trace_frame(const dumpi_trace *trace, uint32_t number) {
    return path_table_frame((path_table *)&trace->paths, number);
}

const dumpi_frame *dumpi_trace_path(const dumpi_trace *trace, uint32_t path) {
    return path_table_path((path_table *)&trace->paths, path);
}
