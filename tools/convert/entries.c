#include "convert/entries.h"

#include "lib/fold_slice.h"
#include "lib/symbols.h"
#include "pass/loop.h"
#include "pass/reader.h"
#include <stdlib.h>

/* Leaves room for an epoch to be added. */
#define LATEST_NS ((INT64_C(1) << 62) - NS_PER_SECOND)

#define FIELD(field_name, field_kind, field_shape)                                                           \
    {                                                                                                        \
        .name = (field_name), .kind = DUMPI_KIND_##field_kind, .shape = DUMPI_SHAPE_##field_shape,           \
        .length_param = -1                                                                                   \
    }
#define NUMBER(name) FIELD(name, INT, SCALAR)
#define NUMBERS(name) FIELD(name, INT, VECTOR)
#define BITS(name) FIELD(name, FUNCTION, SCALAR)
#define TEXT(name) FIELD(name, STRING, TEXT)

const dumpi_param entry_details[DETAIL_COUNT] = {
    [DETAIL_CPU_START] = NUMBER("cpu_start_ns"),
    [DETAIL_CPU_END] = NUMBER("cpu_end_ns"),
    [DETAIL_COUNTERS] = NUMBERS("counters"),
    [DETAIL_DEPTH] = NUMBER("depth"),
    [DETAIL_ERROR] = FIELD("error", ERROR, SCALAR),
    [DETAIL_ERROR_CODE] = NUMBER("error_code"),
    [DETAIL_SITE] = BITS("site"),
    [DETAIL_UNFINISHED] = NUMBER("unfinished"),
    [DETAIL_MASK] = BITS("mask"),
    [DETAIL_START] = NUMBER("start_ns"),
    [DETAIL_END] = NUMBER("end_ns"),
    [DETAIL_REGION] = TEXT("region"),
    [DETAIL_PATH] = NUMBER("path"),
    [DETAIL_FOLDED] = NUMBER("folded"),
};

static const dumpi_param rank_fields[] = {NUMBER("rank"),
                                          NUMBER("size"),
                                          TEXT("host"),
                                          TEXT("user"),
                                          BITS("run_id"),
                                          NUMBER("start_time"),
                                          NUMBER("cpu_bias"),
                                          NUMBER("wall_bias"),
                                          BITS("flags"),
                                          NUMBER("first_call"),
                                          FIELD("counter_names", STRING, TEXTS),
                                          NUMBERS("mesh_coordinates"),
                                          NUMBERS("mesh_size")},
                         pair_fields[] = {TEXT("name"), TEXT("value")},
                         name_fields[] = {BITS("key"), TEXT("name")},
                         address_fields[] = {BITS("address"), BITS("offset"), TEXT("file"), TEXT("build_id")},
                         unrecorded_fields[] = {NUMBER("label"), NUMBER("calls")},
                         size_fields[] = {NUMBERS("sizes")},
                         object_fields[] = {NUMBER("kind"), NUMBER("id"), TEXT("name"), NUMBERS("fields"),
                                            NUMBER("checkpoint")},
                         frame_fields[] = {NUMBER("frame"), NUMBER("caller"), BITS("site"), BITS("function"),
                                           BITS("flags")},
                         path_fields[] = {NUMBER("path"), NUMBER("frame")},
                         fold_fields[] = {
                             NUMBER("span_ns"),     NUMBER("cpu_span_ns"),        NUMBER("long_gaps"),
                             NUMBER("long_gap_ns"), NUMBER("long_gap_cpu_ns"),    NUMBERS("paths"),
                             NUMBERS("counts"),     NUMBERS("time_ns"),           NUMBERS("cpu_ns"),
                             NUMBERS("longest_ns"), FIELD("calls", STRING, TEXTS)};

#define SIGNATURE(entry_label, entry_name, fields)                                                           \
    [(entry_label)-ENTRY_RANK] = {.name = (entry_name),                                                      \
                                  .params = (fields),                                                        \
                                  .label = (entry_label),                                                    \
                                  .param_count = COUNT_OF(fields),                                           \
                                  .poll_param = -1}

const dumpi_signature entry_signatures[] = {
    SIGNATURE(ENTRY_RANK, "dumpi_rank", rank_fields),
    SIGNATURE(ENTRY_PROPERTY, "dumpi_property", pair_fields),
    SIGNATURE(ENTRY_KEYVAL, "dumpi_keyval", pair_fields),
    SIGNATURE(ENTRY_NAME, "dumpi_name", name_fields),
    SIGNATURE(ENTRY_ADDRESS, "dumpi_address", address_fields),
    SIGNATURE(ENTRY_UNRECORDED, "dumpi_unrecorded", unrecorded_fields),
    SIGNATURE(ENTRY_TYPE_SIZES, "dumpi_type_sizes", size_fields),
    SIGNATURE(ENTRY_OBJECT, "dumpi_definition", object_fields),
    SIGNATURE(ENTRY_FRAME, "dumpi_frame", frame_fields),
    SIGNATURE(ENTRY_PATH, "dumpi_path", path_fields),
    SIGNATURE(ENTRY_FOLDED, "dumpi_fold", fold_fields),
};

typedef struct held_definition {
    dumpi_definition copy; /* which owns its name */
    bool in_checkpoint;
} held_definition;

typedef struct entry_run {
    conversion *job;
    const entry_sink *sink;
    void *whole;
} entry_run;

/* One rank. */
typedef struct entry_walk {
    reader from;
    const entry_sink *sink;
    void *self; /* NULL if the rank cannot be read */
    symbols *names;
    export_entry item;
    ARRAY_OF(held_definition) definitions; /* since the last call */
    uint64_t calls_read;
    struct label_count {
        uint64_t read, given;
    } * counts;
} entry_walk;

static dumpi_value number_value(int64_t number) {
    return (dumpi_value){.number = number};
}

static dumpi_value bits_value(uint64_t bits) {
    return number_value((int64_t)bits);
}

static dumpi_value text_value(const char *text) {
    return (dumpi_value){.number = text ? (int64_t)strlen(text) : 0, .text = text ? text : ""};
}

/* The caller frees `numbers`. */
static dumpi_value widened(const int32_t *narrow, size_t count) {
    int64_t *numbers = memory_zeroed(count + 1, sizeof *numbers);
    for (size_t i = 0; i < count; i++)
        numbers[i] = narrow[i];
    return (dumpi_value){.number = (int64_t)count, .numbers = numbers};
}

static void add_detail(export_entry *item, entry_detail which, dumpi_value value) {
    item->details[which] = value;
    item->details_present |= 1U << which;
}

static int64_t within(int64_t ns, int64_t floor_ns) {
    return ns < floor_ns ? floor_ns : ns > LATEST_NS ? LATEST_NS : ns;
}

void entry_place(export_entry *item, int64_t floor_ns) {
    int64_t start_ns = within(item->start_ns, floor_ns), end_ns = within(item->end_ns, start_ns);
    if (item->is_timed_call && (start_ns != item->start_ns || end_ns != item->end_ns)) {
        add_detail(item, DETAIL_START, number_value(item->start_ns));
        add_detail(item, DETAIL_END, number_value(item->end_ns));
    }
    item->start_ns = start_ns;
    item->end_ns = end_ns;
}

int64_t entries_epoch_ns(const dumpi_trace *trace) {
    return within(dumpi_trace_calendar_time(trace, 0), 0);
}

/* ---- Facts and definitions ---- */

static void put_fact(entry_walk *walk, unsigned label, const dumpi_value *fields) {
    export_entry *item = &walk->item;
    item->signature = &entry_signatures[label - ENTRY_RANK];
    item->args = fields;
    item->present = (1U << item->signature->param_count) - 1;
    item->details_present = 0;
    item->end_ns = item->start_ns;
    item->is_timed_call = false;
    walk->sink->put(walk->self, item);
}

static void put_rank(entry_walk *walk, const dumpi_trace_info *about) {
    dumpi_value *counters = memory_zeroed(about->counter_count + 1, sizeof *counters),
                coordinates = widened(about->mesh_coordinates, about->mesh_dimensions),
                extents = widened(about->mesh_size, about->mesh_dimensions);
    for (size_t i = 0; i < about->counter_count; i++)
        counters[i] = text_value(about->counter_names[i]);
    put_fact(walk, ENTRY_RANK,
             (dumpi_value[]){number_value(walk->item.rank),
                             number_value(walk->from.in->about->size),
                             text_value(about->host),
                             text_value(about->user),
                             bits_value(about->run_id),
                             number_value(about->start_time),
                             number_value(about->cpu_bias),
                             number_value(about->wall_bias),
                             bits_value(about->flags),
                             bits_value(about->first_call),
                             {.number = (int64_t)about->counter_count, .items = counters},
                             coordinates,
                             extents});
    free(counters);
    free((void *)coordinates.numbers);
    free((void *)extents.numbers);
}

static void put_pairs(entry_walk *walk, unsigned label, const dumpi_property *pairs, size_t count) {
    for (size_t i = 0; i < count; i++)
        put_fact(walk, label, (dumpi_value[]){text_value(pairs[i].name), text_value(pairs[i].value)});
}

static void put_unrecorded(entry_walk *walk) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        uint64_t lacking = dumpi_signature_of(label) ? dumpi_trace_calls_lacking(walk->from.trace, label) : 0;
        if (lacking)
            put_fact(walk, ENTRY_UNRECORDED, (dumpi_value[]){number_value(label), bits_value(lacking)});
    }
}

/* sst-dumpi's traces have this table in place of definitions. */
static void put_type_sizes(entry_walk *walk) {
    const int32_t *sizes;
    size_t count;
    dumpi_error err;
    if (dumpi_trace_type_sizes(walk->from.calls, &sizes, &count, &err) != DUMPI_OK) {
        reader_fail(&walk->from, &err);
        return;
    }
    dumpi_value all = widened(sizes, count);
    put_fact(walk, ENTRY_TYPE_SIZES, &all);
    free((void *)all.numbers);
}

static void put_paths(entry_walk *walk, const dumpi_trace_info *about) {
    for (uint32_t number = 1; number <= about->frame_count; number++) {
        const dumpi_frame *frame = dumpi_trace_frame(walk->from.trace, number);
        put_fact(
            walk, ENTRY_FRAME,
            (dumpi_value[]){number_value(number), number_value(frame->caller ? frame->caller->number : 0),
                            bits_value(frame->site), bits_value(frame->function), bits_value(frame->flags)});
    }
    for (uint32_t path = 1; path <= about->path_count; path++)
        put_fact(walk, ENTRY_PATH,
                 (dumpi_value[]){number_value(path),
                                 number_value(dumpi_trace_path(walk->from.trace, path)->number)});
}

static void put_facts(entry_walk *walk) {
    const dumpi_trace_info *about = dumpi_trace_describe(walk->from.trace);
    put_rank(walk, about);
    put_pairs(walk, ENTRY_PROPERTY, about->properties, about->property_count);
    put_pairs(walk, ENTRY_KEYVAL, about->keyvals, about->keyval_count);
    for (size_t i = 0; i < about->name_count; i++)
        put_fact(walk, ENTRY_NAME,
                 (dumpi_value[]){bits_value(about->names[i].key), text_value(about->names[i].name)});
    for (size_t i = 0; i < about->address_count; i++) {
        const dumpi_code_address *code = &about->addresses[i];
        put_fact(walk, ENTRY_ADDRESS,
                 (dumpi_value[]){bits_value(code->address), bits_value(code->offset), text_value(code->file),
                                 text_value(code->build_id)});
    }
    put_paths(walk, about);
    put_unrecorded(walk);
    if (about->flags & DUMPI_TRACE_CLASSIC_VALUES)
        put_type_sizes(walk);
    if (about->first_call)
        walk->sink->lose(walk->self, about->first_call);
}

static void hold_definition(void *context, const dumpi_definition *definition) {
    entry_walk *walk = context;
    bool in_checkpoint = dumpi_trace_in_checkpoint(walk->from.trace);
    if (in_checkpoint && walk->calls_read && !walk->from.has_lost)
        return;
    held_definition *held = ARRAY_ADD(walk->definitions);
    *held = (held_definition){*definition, in_checkpoint};
    held->copy.name = memory_copy_text(definition->name);
}

static void put_definitions(entry_walk *walk) {
    for (size_t i = 0; i < walk->definitions.count; i++) {
        const dumpi_definition *one = &walk->definitions.items[i].copy;
        int64_t used = COUNT_OF(one->fields);
        while (used && !one->fields[used - 1])
            used--;
        put_fact(walk, ENTRY_OBJECT,
                 (dumpi_value[]){number_value(one->kind),
                                 number_value(one->id),
                                 text_value(one->name),
                                 {.number = used, .numbers = one->fields},
                                 number_value(walk->definitions.items[i].in_checkpoint)});
        free((char *)one->name);
    }
    walk->definitions.count = 0;
}

/* ---- Calls ---- */

static void add_rare_details(entry_walk *walk, const dumpi_call *call) {
    export_entry *item = &walk->item;
    if (call->depth)
        add_detail(item, DETAIL_DEPTH, number_value(call->depth));
    if (call->error_class || call->error_code) {
        add_detail(item, DETAIL_ERROR, number_value(call->error_class));
        add_detail(item, DETAIL_ERROR_CODE, number_value(call->error_code));
    }
    if (call->path)
        add_detail(item, DETAIL_PATH, number_value(call->path));
    if (call->site)
        add_detail(item, DETAIL_SITE, bits_value(call->site));
    if (call->flags & DUMPI_IS_UNFINISHED)
        add_detail(item, DETAIL_UNFINISHED, number_value(1));
    if ((call->mask & ~(DUMPI_HAS_CPU_TIME | DUMPI_HAS_COUNTERS)) != ENTRY_USUAL_MASK)
        add_detail(item, DETAIL_MASK, number_value(call->mask));
    uint8_t role = call->signature->role;
    if ((role == DUMPI_ROLE_ENTER || role == DUMPI_ROLE_EXIT) && call->present & 1) {
        const char *name = symbols_name_of(walk->names, walk->from.trace, (uint64_t)call->args[0].number);
        if (name)
            add_detail(item, DETAIL_REGION, text_value(name));
    }
}

/* `folded` is 0, or the number of calls that it stands for. */
static void put_call(entry_walk *walk, const dumpi_call *call, uint64_t folded) {
    export_entry *item = &walk->item;
    item->signature = call->signature;
    item->args = call->args;
    item->present = call->present;
    item->details_present = 0;
    item->start_ns = call->start_ns;
    item->end_ns = call->end_ns;
    item->is_timed_call = call->mask & DUMPI_HAS_WALL_TIME;
    if (call->mask & DUMPI_HAS_CPU_TIME) {
        add_detail(item, DETAIL_CPU_START, number_value(call->cpu_start_ns));
        add_detail(item, DETAIL_CPU_END, number_value(call->cpu_end_ns));
    }
    if (call->mask & DUMPI_HAS_COUNTERS)
        add_detail(item, DETAIL_COUNTERS,
                   (dumpi_value){.number = 2 * (int64_t)call->counter_count, .numbers = call->counters});
    add_rare_details(walk, call);
    if (folded)
        add_detail(item, DETAIL_FOLDED, bits_value(folded));
    walk->sink->put(walk->self, item);
}

static void put_fold(entry_walk *walk, const dumpi_fold *fold) {
    int64_t lists[FOLD_CALLS][DUMPI_MAX_FOLD_PARTS];
    dumpi_value names[DUMPI_MAX_FOLD_PARTS];
    dumpi_value fields[] = {[FOLD_SPAN] = number_value(fold->span_ns),
                            [FOLD_CPU_SPAN] = number_value(fold->cpu_span_ns),
                            [FOLD_LONG_GAPS] = bits_value(fold->long_gaps),
                            [FOLD_LONG_GAP] = number_value(fold->long_gap_ns),
                            [FOLD_LONG_GAP_CPU] = number_value(fold->long_gap_cpu_ns),
                            [FOLD_CALLS] = {.number = (int64_t)fold->part_count, .items = names}};
    for (size_t i = 0; i < fold->part_count; i++) {
        const dumpi_fold_part *part = &fold->parts[i];
        names[i] = text_value(part->signature->name);
        lists[FOLD_PATHS][i] = part->path;
        lists[FOLD_COUNTS][i] = (int64_t)part->count;
        lists[FOLD_TIMES][i] = part->time_ns;
        lists[FOLD_CPU_TIMES][i] = part->cpu_ns;
        lists[FOLD_LONGEST][i] = part->longest_ns;
    }
    for (fold_field field = FOLD_PATHS; field < FOLD_CALLS; field++)
        fields[field] = (dumpi_value){.number = (int64_t)fold->part_count, .numbers = lists[field]};
    put_fact(walk, ENTRY_FOLDED, fields);
}

/* As an entry, a fold needs the call that ends it. */
static void take_fold(entry_walk *walk, const dumpi_call *end, bool has_end) {
    for (size_t i = 0; i < end->fold->part_count; i++)
        walk->counts[end->fold->parts[i].signature->label].read += end->fold->parts[i].count;
    if (!has_end && !walk->sink->lays_out_folds)
        return;
    const run_input *in = walk->from.in;
    time_window window;
    selection_window(&in->choice, in->origin_ns, &window.from_ns, &window.to_ns);
    fold_slice slice;
    fold_slice_of(end, window, in->choice.skipped, &slice);
    for (size_t i = 0; i < slice.fold.part_count; i++) {
        walk->counts[slice.parts[i].signature->label].given += slice.parts[i].count;
        if (walk->sink->lays_out_folds) {
            dumpi_call span = fold_part_as_span(end, &slice, i);
            put_call(walk, &span, slice.parts[i].count);
        }
    }
    if (slice.fold.part_count && !walk->sink->lays_out_folds)
        put_fold(walk, &slice.fold);
}

static void take_call(entry_walk *walk, const dumpi_call *call) {
    walk->item.thread = call->thread;
    walk->item.depth = call->depth;
    walk->item.start_ns = call->start_ns;
    if (!walk->calls_read++)
        put_facts(walk);
    put_definitions(walk);
    /* The selection is applied here, since definitions take their place from any call. */
    bool is_selected = selection_has_call(&walk->from.in->choice, call, walk->from.in->origin_ns);
    walk->counts[call->signature->label].read++;
    walk->counts[call->signature->label].given += is_selected;
    if (call->fold)
        take_fold(walk, call, is_selected);
    if (is_selected)
        put_call(walk, call, 0);
}

/* So that a part of a run is not taken for the whole when it is imported. */
static void put_left_out(entry_walk *walk) {
    for (unsigned label = 0; label < DUMPI_LABEL_LIMIT; label++) {
        const struct label_count *count = &walk->counts[label];
        uint64_t held = walk->from.has_skipped ? dumpi_trace_calls_held(walk->from.trace, label) +
                                                     dumpi_trace_calls_folded(walk->from.trace, label)
                                               : count->read;
        if (held > count->given)
            put_fact(walk, ENTRY_UNRECORDED,
                     (dumpi_value[]){number_value(label), bits_value(held - count->given)});
    }
}

static void put_entries(entry_walk *walk, const output *out) {
    reader *from = &walk->from;
    dumpi_trace_on_definition(from->calls, hold_definition, walk);
    if (reader_has_counts(from))
        reader_skip_ahead(from);
    else
        from->to_ns = INT64_MAX;
    for (const dumpi_call *call; !out->error && (call = reader_next_call(from));)
        take_call(walk, call);
    if (!walk->calls_read)
        put_facts(walk);
    put_definitions(walk);
    put_left_out(walk);
    int64_t held = dumpi_trace_describe(from->trace)->calls;
    if (from->has_lost && !from->has_skipped && held > (int64_t)walk->calls_read)
        walk->sink->lose(walk->self, (uint64_t)held - walk->calls_read);
}

static void walk_rank(void *context, loop_piece *piece) {
    const entry_run *run = context;
    entry_walk *walk = piece->result;
    uint32_t rank = piece->in->ranks[piece->index];
    walk->sink = run->sink;
    if (!reader_open_calls(&walk->from, piece, rank, run->sink->is_quiet ? READ_QUIETLY : 0))
        return;
    symbols untold = {0};
    walk->self = memory_zeroed(1, run->sink->rank_size);
    walk->names = run->sink->is_quiet ? &untold : &piece->code;
    walk->item = (export_entry){.rank = rank, .start_ns = piece->in->origin_ns};
    walk->counts = memory_zeroed(DUMPI_LABEL_LIMIT, sizeof *walk->counts);
    walk->sink->begin_rank(walk->self, run->whole, piece);
    put_entries(walk, &piece->out);
    walk->sink->end_rank(walk->self);
    reader_close(&walk->from);
    symbols_free(&untold);
    walk->names = NULL;
    free(walk->definitions.items);
    free(walk->counts);
}

static void gather_rank(void *context, loop_piece *piece) {
    const entry_run *run = context;
    const entry_walk *walk = piece->result;
    if (walk->self && run->sink->gather)
        run->sink->gather(walk->self, run->whole);
}

static void release_rank(void *result) {
    entry_walk *walk = result;
    if (walk->self && walk->sink->release)
        walk->sink->release(walk->self);
    free(walk->self);
}

static void serialise_run(serialiser *data, void *context, run_input *in) {
    entry_run *run = context;
    conversion_serialise(data, &run->job, in);
    SERIALISE_CONSTANT(data, run->sink);
    if (data->is_read)
        run->whole = memory_zeroed(1, run->sink->sharing->whole_size);
    run->sink->sharing->serialise_whole(data, run->whole, run->job);
}

static void release_run(void *context) {
    entry_run *run = context;
    run->sink->sharing->release_whole(run->whole);
    free(run->whole);
}

static void serialise_rank(serialiser *data, void *result) {
    entry_walk *walk = result;
    SERIALISE_CONSTANT(data, walk->sink);
    if (walk->sink && serialise_optional(data, &walk->self, walk->sink->rank_size))
        walk->sink->sharing->serialise_rank(data, walk->self);
}

bool entries_walk(conversion *job, const entry_sink *sink, void *whole, output *out) {
    static const loop walking = {
        sizeof(entry_walk), walk_rank,     gather_rank,    release_rank,
        sizeof(entry_run),  serialise_run, serialise_rank, .release_context = release_run};
    return loop_run((loop_plan){&walking, job->in, job->in->rank_count, &(entry_run){job, sink, whole},
                                .is_local = !sink->sharing || !conversion_is_shared(job), .out = out,
                                job->out->hidden});
}
