#include "convert/restore.h"

#include "codec/fold_part.h"
#include "lib/message.h"
#include "lib/units.h"
#include <inttypes.h>
#include <stdlib.h>

/* The fields of ENTRY_RANK. */
enum {
    RANK,
    SIZE,
    HOST,
    USER,
    RUN_ID,
    START_TIME,
    CPU_BIAS,
    WALL_BIAS,
    FLAGS,
    FIRST_CALL,
    COUNTERS,
    PLACE,
    MESH
};

restorer restorer_for(target *to) {
    return (restorer){.to = to, .signatures = TABLE_OF(const dumpi_signature *)};
}

static const dumpi_signature *search_signature(const char *name) {
    for (size_t i = 0; i < COUNT_OF(entry_signatures); i++)
        if (strcmp(entry_signatures[i].name, name) == 0)
            return &entry_signatures[i];
    const dumpi_signature *call = dumpi_signature_named(name);
    return call && strcmp(call->name, name) == 0 ? call : NULL;
}

const dumpi_signature *restorer_signature(restorer *from, const char *name) {
    table_key key = table_key_of_text(name);
    const dumpi_signature **known = table_find(&from->signatures, key),
                          *found = known ? *known : search_signature(name);
    if (found && !known)
        *(const dumpi_signature **)table_at(&from->signatures, key) = found;
    return found;
}

export_entry *restorer_begin(restorer *from, const dumpi_signature *signature) {
    arena_reset(&from->values);
    memset(from->args, 0, signature->param_count * sizeof *from->args);
    from->item = (export_entry){.signature = signature, .args = from->args};
    return &from->item;
}

void *restorer_take(restorer *from, size_t count, size_t size) {
    void *room = arena_take(&from->values, (count + 1) * size);
    if (!room)
        exit(message_fail("out of memory"));
    return memset(room, 0, (count + 1) * size);
}

bool restorer_means_namesake(const dumpi_param *params, size_t count, size_t index, bool field_is_list) {
    if (field_is_list == (params[index].shape != DUMPI_SHAPE_SCALAR))
        return false;
    for (size_t i = 0; i < count; i++)
        if (i != index && strcmp(params[i].name, params[index].name) == 0)
            return true;
    return false;
}

bool restorer_divide(restorer *from, dumpi_value lengths, dumpi_value texts, dumpi_value *out) {
    dumpi_value *lists = restorer_take(from, (size_t)lengths.number, sizeof *lists);
    for (int64_t i = 0; i < lengths.number; i++) {
        if (lengths.numbers[i] < 0 || lengths.numbers[i] > texts.number)
            return false;
        lists[i] = (dumpi_value){.number = lengths.numbers[i], .items = texts.items};
        texts.items += lists[i].number;
        texts.number -= lists[i].number;
    }
    *out = (dumpi_value){.number = lengths.number, .items = lists};
    return !texts.number;
}

static const char *text_of(const dumpi_value *value) {
    return value->number ? value->text : "";
}

// NOLINTNEXTLINE(misc-no-recursion): three levels at most
static bool is_within_limits(const dumpi_value *value, dumpi_shape shape) {
    switch (shape) {
    case DUMPI_SHAPE_SCALAR:
        return true;
    case DUMPI_SHAPE_TEXT:
        return value->number <= LIMIT_TEXT;
    case DUMPI_SHAPE_STATUS:
        return value->number == 1;
    case DUMPI_SHAPE_TRIPLES:
        return value->number <= LIMIT_VECTOR && value->number % 3 == 0;
    case DUMPI_SHAPE_TEXTS:
    case DUMPI_SHAPE_TEXT_LISTS:
        for (int64_t i = 0; i < value->number; i++)
            if (!is_within_limits(&value->items[i],
                                  shape == DUMPI_SHAPE_TEXTS ? DUMPI_SHAPE_TEXT : DUMPI_SHAPE_TEXTS))
                return false;
        break;
    default:
        break;
    }
    return value->number <= LIMIT_VECTOR;
}

/* ---- Ranks ---- */

/* The call that ends it is lost. */
static void drop_fold(restorer *from) {
    for (size_t i = 0; i < from->fold.part_count; i++)
        target_count_skipped(from->to, from->fold_parts[i].signature->label, from->fold_parts[i].count);
    from->fold.part_count = 0;
}

void restorer_end_rank(restorer *from) {
    if (!from->is_in_rank)
        return;
    drop_fold(from);
    target *to = from->to;
    to->lacks |= from->first_call ? LACKS_START : 0;
    /* The formats count the dropped start among their losses, Heph in 32 bits. */
    uint64_t lost = (uint32_t)(from->lost - from->first_call);
    if (lost && from->lost) {
        target_note(to, "rank %u: the counters show %s lost event%s", to->head.rank, units_count(lost).text,
                    units_plural(lost));
        to->lacks |= LACKS_EVENTS;
    }
    target_end_rank(to, from->ending);
    free(from->ending);
    from->ending = NULL;
    from->is_in_rank = false;
}

static const char *describe_rank(const dumpi_value *args, prologue *head) {
    if ((uint64_t)args[RANK].number > LIMIT_RANKS || (uint64_t)args[SIZE].number > LIMIT_RANKS)
        return "it has too many ranks";
    if (args[COUNTERS].number > DUMPI_MAX_COUNTERS || args[PLACE].number > LIMIT_MESH ||
        args[MESH].number != args[PLACE].number)
        return "it has too many counters or a wrong mesh";
    *head = (prologue){.flags = args[FLAGS].number & DUMPI_TRACE_CLASSIC_VALUES ? PROLOGUE_CLASSIC_VALUES : 0,
                       .run_id = (uint64_t)args[RUN_ID].number,
                       .rank = (uint32_t)args[RANK].number,
                       .size = (uint32_t)args[SIZE].number,
                       .start_time = args[START_TIME].number,
                       .cpu_bias = (int32_t)args[CPU_BIAS].number,
                       .wall_bias = (int32_t)args[WALL_BIAS].number,
                       .host = text_of(&args[HOST]),
                       .user = text_of(&args[USER]),
                       .counter_count = (uint32_t)args[COUNTERS].number,
                       .mesh_dimensions = (uint32_t)args[MESH].number};
    for (size_t i = 0; i < head->counter_count; i++) {
        if (args[COUNTERS].items[i].number > LIMIT_COUNTER_NAME)
            return "a counter's name is too long";
        head->counter_names[i] = text_of(&args[COUNTERS].items[i]);
    }
    for (size_t i = 0; i < head->mesh_dimensions; i++) {
        head->mesh_coordinates[i] = (int32_t)args[PLACE].numbers[i];
        head->mesh_size[i] = (int32_t)args[MESH].numbers[i];
    }
    return NULL;
}

static const char *begin_rank(restorer *from) {
    restorer_end_rank(from);
    prologue head;
    const char *fault = describe_rank(from->args, &head);
    if (fault)
        return fault;
    /* Heph's restricted mode has no lists, and the run's id only where the names before it leave room. */
    bool is_restricted = !(from->item.present >> COUNTERS & 1);
    head.run_id = is_restricted ? 0 : head.run_id;
    target_begin_rank(from->to, &head, from->item.start_ns);
    from->is_in_rank = true;
    from->first_call = (uint64_t)from->args[FIRST_CALL].number;
    from->lost = from->depths.count = from->path_count = 0;
    from->lacks_paths = false;
    from->to->lacks |= is_restricted ? LACKS_ARGUMENTS : 0;
    if (from->epoch_ns)
        target_property(from->to, "clock.epoch", "%" PRId64, from->epoch_ns);
    return NULL;
}

/* ---- Facts and definitions ---- */

/* The entries' times are corrected already, so only a sample's time and error bound are left to say. */
static void put_clock_sample(restorer *from, const char *name, const char *value) {
    int64_t ns[3]; /* the local time, the offset and the error */
    bool is_sound = true;
    for (size_t i = 0; i < COUNT_OF(ns); i++) {
        char *end;
        ns[i] = strtoll(value, &end, 10);
        is_sound &= end != value && ns[i] > -TARGET_LATEST_NS && ns[i] < TARGET_LATEST_NS;
        value = end;
    }
    if (is_sound && llabs(ns[0] + ns[1]) < TARGET_LATEST_NS)
        target_property(from->to, name, "%" PRId64 " 0 %" PRId64, ns[0] + ns[1], ns[2]);
    else
        target_damage(from->to, "rank %u: the property %s is not three times", from->to->head.rank, name);
}

static void put_property(restorer *from, const char *name, const char *value) {
    if (strcmp(name, "clock.init") == 0 || strcmp(name, "clock.finalize") == 0) {
        put_clock_sample(from, name, value);
    } else if (strcmp(name, "ending") == 0) {
        free(from->ending);
        from->ending = memory_copy_text(value);
    } else if (strcmp(name, PROPERTY_CLOCK_ID) != 0) { /* with it, a reader would correct the times again */
        target_fact(from->to, (fact){.type = FACT_PROPERTY, .name = name, .value = value});
    }
}

static void put_type_sizes(restorer *from, const dumpi_value *sizes) {
    for (int64_t id = 0; id < sizes->number; id++)
        if (sizes->numbers[id] || id == sizes->number - 1) /* the last gives the table its length */
            target_define(
                from->to,
                &(dumpi_definition){.kind = DUMPI_KIND_DATATYPE, .id = id, .datatype = {sizes->numbers[id]}});
}

static void put_definition(restorer *from, const dumpi_value *args) {
    if ((uint64_t)args[0].number >= DUMPI_KIND_LIMIT) {
        from->unknown_entries++;
        return;
    }
    dumpi_definition object = {
        .kind = (dumpi_kind)args[0].number, .id = args[1].number, .name = text_of(&args[2]), .fields = {0}};
    for (size_t i = 0; i < (size_t)args[3].number && i < COUNT_OF(object.fields); i++)
        object.fields[i] = args[3].numbers[i];
    target_define(from->to, &object);
}

/* The calls are worth having without their paths. */
static void lose_paths(restorer *from) {
    if (!from->lacks_paths)
        target_damage(from->to, "rank %u: a frame or path is missing or wrong, so some calls have no path",
                      from->to->head.rank);
    from->lacks_paths = true;
}

static void put_frame(restorer *from, const dumpi_value *args) {
    uint64_t number = (uint64_t)args[0].number, caller = (uint64_t)args[1].number;
    bool is_next = number == from->depths.count + 1 && caller < number;
    unsigned depth = is_next && caller ? from->depths.items[caller - 1] + 1U : 1;
    if (!is_next || depth > LIMIT_PATH_DEPTH) {
        lose_paths(from);
        return;
    }
    *ARRAY_ADD(from->depths) = (uint16_t)depth;
    target_frame(from->to, (uint32_t)number, (uint32_t)caller, (uint64_t)args[2].number,
                 (uint64_t)args[3].number, (uint16_t)args[4].number);
}

static void put_path(restorer *from, uint64_t path, uint64_t frame) {
    if (path == from->path_count + 1 && path <= LIMIT_PATHS && frame && frame <= from->depths.count)
        target_path(from->to, ++from->path_count, (uint32_t)frame);
    else
        lose_paths(from);
}

static void put_fact(restorer *from, unsigned label, const dumpi_value *args) {
    target *to = from->to;
    uint64_t key = (uint64_t)args[0].number;
    if (label == ENTRY_PROPERTY)
        put_property(from, text_of(&args[0]), text_of(&args[1]));
    else if (label == ENTRY_KEYVAL)
        target_fact(to, (fact){.type = FACT_KEYVAL, .name = text_of(&args[0]), .value = text_of(&args[1])});
    else if (label == ENTRY_NAME)
        target_fact(to, (fact){.type = FACT_NAME, .key = key, .name = text_of(&args[1])});
    else if (label == ENTRY_ADDRESS)
        target_fact(to, (fact){.type = FACT_ADDRESS,
                               .key = key,
                               .offset = (uint64_t)args[1].number,
                               .name = text_of(&args[2]),
                               .value = text_of(&args[3])});
    else if (label == ENTRY_UNRECORDED && key < DUMPI_LABEL_LIMIT && dumpi_signature_of((unsigned)key))
        target_count_skipped(to, (unsigned)key, (uint64_t)args[1].number);
    else if (label == ENTRY_TYPE_SIZES)
        put_type_sizes(from, &args[0]);
    else if (label == ENTRY_OBJECT)
        put_definition(from, args);
    else if (label == ENTRY_FRAME)
        put_frame(from, args);
    else if (label == ENTRY_PATH)
        put_path(from, key, (uint64_t)args[1].number);
}

/* ---- Calls ---- */

static bool has_detail(const export_entry *item, entry_detail which) {
    return item->details_present >> which & 1;
}

static int64_t detail_or(const export_entry *item, entry_detail which, int64_t otherwise) {
    return has_detail(item, which) ? item->details[which].number : otherwise;
}

static uint32_t known_path(restorer *from, int64_t path) {
    if ((uint64_t)path <= from->path_count)
        return (uint32_t)path;
    lose_paths(from);
    return 0;
}

static const char *put_fold(restorer *from, const dumpi_value *args) {
    drop_fold(from);
    int64_t count = args[FOLD_CALLS].number;
    for (fold_field field = FOLD_PATHS; field < FOLD_CALLS; field++)
        if (args[field].number != count || count > DUMPI_MAX_FOLD_PARTS)
            return "a fold's lists have impossible lengths";
    for (int64_t i = 0; i < count; i++) {
        const dumpi_signature *called = restorer_signature(from, text_of(&args[FOLD_CALLS].items[i]));
        if (!fold_admits(called))
            return "a fold has a call that cannot be folded";
        from->fold_parts[i] = (dumpi_fold_part){.signature = called,
                                                .path = known_path(from, args[FOLD_PATHS].numbers[i]),
                                                .count = (uint64_t)args[FOLD_COUNTS].numbers[i],
                                                .time_ns = args[FOLD_TIMES].numbers[i],
                                                .cpu_ns = args[FOLD_CPU_TIMES].numbers[i],
                                                .longest_ns = args[FOLD_LONGEST].numbers[i]};
    }
    from->fold = (dumpi_fold){.span_ns = args[FOLD_SPAN].number,
                              .cpu_span_ns = args[FOLD_CPU_SPAN].number,
                              .long_gaps = (uint64_t)args[FOLD_LONG_GAPS].number,
                              .long_gap_ns = args[FOLD_LONG_GAP].number,
                              .long_gap_cpu_ns = args[FOLD_LONG_GAP_CPU].number,
                              .part_count = (size_t)count,
                              .parts = from->fold_parts};
    return NULL;
}

static void put_call(restorer *from, const export_entry *item) {
    int64_t usual_mask = ENTRY_USUAL_MASK | (has_detail(item, DETAIL_CPU_START) ? DUMPI_HAS_CPU_TIME : 0) |
                         (has_detail(item, DETAIL_COUNTERS) ? DUMPI_HAS_COUNTERS : 0);
    uint64_t depth = (uint64_t)detail_or(item, DETAIL_DEPTH, 0);
    uint32_t path = known_path(from, detail_or(item, DETAIL_PATH, 0));
    if (dumpi_poll_of(item->signature, item->args, item->present) != DUMPI_POLL_FAILED)
        drop_fold(from);
    const int64_t known_bits = ENTRY_USUAL_MASK | DUMPI_HAS_CPU_TIME | DUMPI_HAS_COUNTERS;
    target_call(from->to,
                &(dumpi_call){.signature = item->signature,
                              .args = item->args,
                              .present = item->present,
                              .thread = item->thread,
                              .mask = (uint8_t)(detail_or(item, DETAIL_MASK, usual_mask) & known_bits),
                              .flags = detail_or(item, DETAIL_UNFINISHED, 0) ? DUMPI_IS_UNFINISHED : 0,
                              .depth = depth > UINT16_MAX ? UINT16_MAX : (uint16_t)depth,
                              .counter_count = (uint32_t)(detail_or(item, DETAIL_COUNTERS, 0) / 2),
                              .counters = item->details[DETAIL_COUNTERS].numbers,
                              .start_ns = detail_or(item, DETAIL_START, item->start_ns),
                              .end_ns = detail_or(item, DETAIL_END, item->end_ns),
                              .cpu_start_ns = detail_or(item, DETAIL_CPU_START, 0),
                              .cpu_end_ns = detail_or(item, DETAIL_CPU_END, 0),
                              .error_class = (int32_t)detail_or(item, DETAIL_ERROR, 0),
                              .error_code = (int32_t)detail_or(item, DETAIL_ERROR_CODE, 0),
                              .site = (uint64_t)detail_or(item, DETAIL_SITE, 0),
                              .path = path,
                              .fold = from->fold.part_count ? &from->fold : NULL});
    from->fold.part_count = 0;
}

const char *restorer_put(restorer *from) {
    const export_entry *item = &from->item;
    for (uint32_t left = item->present; left; left &= left - 1)
        if (!is_within_limits(&item->args[__builtin_ctz(left)],
                              item->signature->params[__builtin_ctz(left)].shape))
            return "an argument has an impossible length";
    if (item->signature->label == ENTRY_RANK)
        return begin_rank(from);
    if (!from->is_in_rank || item->rank != from->to->head.rank)
        return "it does not follow its rank's dumpi_rank";
    if (item->signature->label == ENTRY_FOLDED)
        return put_fold(from, item->args);
    if (entry_is_call(item))
        put_call(from, item);
    else
        put_fact(from, item->signature->label, item->args);
    return NULL;
}

void restorer_finish(restorer *from) {
    restorer_end_rank(from);
    if (from->unknown_entries)
        target_note(from->to, "left out %s event%s that only a later release knows",
                    units_count(from->unknown_entries).text, units_plural(from->unknown_entries));
    free(from->depths.items);
    table_free(&from->signatures);
    arena_free(&from->values);
}
