#include "convert/ctf/metadata.h"

#include "base/bytes.h"
#include "codec/constants.h"
#include <inttypes.h>
#include <stdlib.h>

typedef struct flag_set {
    dumpi_kind kind;
    int64_t value;
} flag_set;

static const char *or_none(const char *text) {
    return text ? text : "";
}

/* The same run and selection always give the same one. */
static void make_uuid(uint8_t *uuid, const conversion *job) {
    const dumpi_run_info *run = job->in->about;
    char *identity =
        memory_printf("%" PRIx64 " %" PRId64 " %" PRId64 " %s %s/%s/%s", run->run_id, run->start_time,
                      job->in->origin_ns, run->host, or_none(job->in->choice.ranks_text),
                      or_none(job->in->choice.from_text), or_none(job->in->choice.to_text));
    table_key hash = table_key_of_text(identity);
    free(identity);
    put_u64(put_u64(uuid, (uint64_t)hash.parts[0]), (uint64_t)hash.parts[1]);
    uuid[6] = (uuid[6] & 0x0f) | 0x80; /* version 8: made in a way of one's own */
    uuid[8] = (uuid[8] & 0x3f) | 0x80;
}

void ctf_metadata_begin(ctf_metadata *about, const conversion *job) {
    *about = (ctf_metadata){.size = job->in->about->size, .lock = PTHREAD_MUTEX_INITIALIZER};
    ctf_classes_begin(&about->classes);
    make_uuid(about->uuid, job);
    dumpi_trace *first = conversion_open_first(job);
    if (!first)
        return;
    about->epoch_ns = entries_epoch_ns(first);
    about->has_classic_values = dumpi_trace_describe(first)->flags & DUMPI_TRACE_CLASSIC_VALUES;
    dumpi_trace_close(first);
}

/* ---- Classes ---- */

void ctf_classes_begin(ctf_classes *own) {
    *own = (ctf_classes){.positions = TABLE_OF(uint32_t), .flag_sets = TABLE_OF(flag_set)};
}

void ctf_classes_free(ctf_classes *own) {
    free(own->list.items);
    table_free(&own->positions);
    table_free(&own->flag_sets);
}

static int64_t counter_values_of(const export_entry *item) {
    return item->details_present >> DETAIL_COUNTERS & 1 ? item->details[DETAIL_COUNTERS].number : 0;
}

static bool is_of_class(const export_entry *item, const ctf_class *one) {
    return one->present == item->present && one->details_present == item->details_present &&
           one->counter_values == counter_values_of(item);
}

static uint32_t position_of(ctf_classes *own, ctf_class wanted) {
    const dumpi_signature *signature = wanted.signature;
    uint32_t *position =
        table_at(&own->positions, TABLE_KEY(signature->label, wanted.present,
                                            wanted.counter_values << DETAIL_COUNT | wanted.details_present));
    if (*position)
        return *position;
    for (unsigned i = 0; i < signature->param_count; i++)
        if (kind_info_of(signature->params[i].kind)->form == FORM_FLAGS)
            wanted.flag_args |= wanted.present & 1U << i;
    *ARRAY_ADD(own->list) = wanted;
    return *position = (uint32_t)own->list.count;
}

static void note_flag_set(ctf_classes *own, flag_set seen) {
    *(flag_set *)table_at(&own->flag_sets, TABLE_KEY(seen.kind, seen.value)) = seen;
}

ctf_class *ctf_classes_find(ctf_classes *own, const export_entry *item) {
    uint32_t *recent = &own->recent[item->signature->label];
    if (!*recent || !is_of_class(item, &own->list.items[*recent - 1]))
        *recent = position_of(own, (ctf_class){item->signature, item->present, item->details_present,
                                               counter_values_of(item), .id = CTF_NO_ID});
    ctf_class *found = &own->list.items[*recent - 1];
    for (uint32_t left = found->flag_args; left; left &= left - 1)
        note_flag_set(own, (flag_set){item->signature->params[__builtin_ctz(left)].kind,
                                      item->args[__builtin_ctz(left)].number});
    return found;
}

void ctf_classes_serialise(serialiser *data, ctf_classes *own) {
    size_t classes = own->list.count, flag_sets = own->flag_sets.count, position = 0;
    SERIALISE(data, classes);
    SERIALISE(data, flag_sets);
    if (data->is_read)
        ctf_classes_begin(own);
    for (size_t i = 0; i < classes; i++) {
        ctf_class one = data->is_read ? (ctf_class){0} : own->list.items[i];
        unsigned label = data->is_read ? 0 : one.signature->label;
        SERIALISE(data, one);
        SERIALISE(data, label);
        one.signature =
            label < ENTRY_RANK ? dumpi_signature_of(label) : &entry_signatures[label - ENTRY_RANK];
        if (data->is_read)
            position_of(own, one);
    }
    for (size_t i = 0; i < flag_sets; i++) {
        flag_set seen = data->is_read ? (flag_set){0} : *(flag_set *)table_next(&own->flag_sets, &position);
        SERIALISE(data, seen);
        if (data->is_read)
            note_flag_set(own, seen);
    }
}

uint32_t ctf_metadata_id(ctf_metadata *about, const ctf_class *one) {
    pthread_mutex_lock(&about->lock);
    uint32_t id = position_of(&about->classes, *one) - 1;
    pthread_mutex_unlock(&about->lock);
    return id;
}

void ctf_metadata_add(ctf_metadata *about, const ctf_classes *own) {
    for (size_t i = 0; i < own->list.count; i++)
        ctf_metadata_id(about, &own->list.items[i]);
    size_t position = 0;
    for (const flag_set *seen; (seen = table_next(&own->flag_sets, &position));)
        note_flag_set(&about->classes, *seen);
}

/* ---- Types ---- */

/* Sizes and positions stay plain numbers, though one value of each has a name. */
static bool is_enumerated(dumpi_kind kind) {
    return kind_info_of(kind)->constant_count && kind != DUMPI_KIND_COUNT && kind != DUMPI_KIND_OFFSET &&
           kind != DUMPI_KIND_INDEX;
}

static void print_label(output *out, const char *label, int64_t first, int64_t last) {
    output_printf(out, "    \"%s\" = %" PRId64, label, first);
    if (last != first)
        output_printf(out, " ... %" PRId64, last);
    output_text(out, ",\n");
}

static int by_value(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

/* Values with no name of their own get the kind's, so that none shows as unknown. */
static void print_enumeration(const ctf_metadata *about, output *out, dumpi_kind kind) {
    const kind_info *info = kind_info_of(kind);
    ARRAY_OF(int64_t) values = {0};
    for (size_t i = 0; i < info->constant_count; i++)
        if (!(info->constants[i].newer && about->has_classic_values))
            *ARRAY_ADD(values) = info->constants[i].value;
    size_t position = 0;
    for (const flag_set *seen; (seen = table_next(&about->classes.flag_sets, &position));)
        if (seen->kind == kind && seen->value > 0 && seen->value < INT64_MAX)
            *ARRAY_ADD(values) = seen->value;
    ARRAY_SORT(values, by_value);
    output_text(out, "typealias enum : i64 {\n");
    int64_t next = -INT64_MAX;
    for (size_t i = 0; i < values.count; i++) {
        dumpi_name_space space;
        const char *name = dumpi_trace_value_name(NULL, kind, values.items[i], &space);
        if (!name || values.items[i] < next)
            continue;
        if (values.items[i] > next)
            print_label(out, info->name, next, values.items[i] - 1);
        print_label(out, name, values.items[i], values.items[i]);
        next = values.items[i] + 1;
    }
    print_label(out, info->name, next, INT64_MAX);
    output_printf(out, "} := mpi_%s;\n", info->name);
    free(values.items);
}

static void print_types(const ctf_metadata *about, output *out) {
    for (dumpi_kind kind = 0; kind < DUMPI_KIND_LIMIT; kind++)
        if (is_enumerated(kind))
            print_enumeration(about, out, kind);
    output_text(out, "typealias struct {\n"
                     "    mpi_source _source; mpi_tag _tag; i64 _bytes; mpi_error _error; i32 _cancelled;\n"
                     "} := mpi_status;\n\n");
}

/* ---- Events ---- */

static void print_element_type(output *out, const dumpi_param *param) {
    if (param->kind == DUMPI_KIND_STRING)
        output_text(out, "string");
    else if (param->kind == DUMPI_KIND_STATUS || is_enumerated(param->kind))
        output_printf(out, "mpi_%s", kind_info_of(param->kind)->name);
    else
        output_text(out, param->kind == DUMPI_KIND_FUNCTION ? "x64" : "i64");
}

/* The underscore, which readers drop, keeps a name from being taken for a keyword. */
static void print_fields(output *out, const dumpi_param *params, uint32_t present) {
    for (; present; present &= present - 1) {
        const dumpi_param *param = &params[__builtin_ctz(present)];
        bool is_list = param->shape != DUMPI_SHAPE_SCALAR && param->shape != DUMPI_SHAPE_TEXT &&
                       param->shape != DUMPI_SHAPE_STATUS;
        output_text(out, "        ");
        if (param->shape == DUMPI_SHAPE_TEXT_LISTS)
            output_printf(out, "u32 _%s_lists; u32 _%s_lengths[_%s_lists]; ", param->name, param->name,
                          param->name);
        if (is_list)
            output_printf(out, "u32 _%s_length; ", param->name);
        print_element_type(out, param);
        output_printf(out, " _%s", param->name);
        if (is_list)
            output_printf(out, "[_%s_length]", param->name);
        output_text(out, ";\n");
    }
}

static void print_class(output *out, const ctf_class *one, size_t id) {
    output_printf(out, "\nevent {\n    name = \"%s\"; id = %zu; stream_id = 0;\n", one->signature->name, id);
    if (one->signature->label < DUMPI_LABEL_LIMIT) {
        output_text(out, "    context := struct {\n        u64 _duration_ns;\n");
        if (one->details_present >> DETAIL_COUNTERS & 1)
            output_printf(out, "        i64 _counters[%" PRId64 "];\n", one->counter_values);
        print_fields(out, entry_details, one->details_present & ~(1U << DETAIL_COUNTERS));
        output_text(out, "    };\n");
    }
    output_text(out, "    fields := struct {\n");
    print_fields(out, one->signature->params, one->present);
    output_text(out, "    };\n};\n");
}

static const char integers[] =
    "/* CTF 1.8 */\n"
    "typealias integer { size = 8; align = 8; signed = false; } := u8;\n"
    "typealias integer { size = 16; align = 8; signed = false; } := u16;\n"
    "typealias integer { size = 32; align = 8; signed = false; } := u32;\n"
    "typealias integer { size = 64; align = 8; signed = false; } := u64;\n"
    "typealias integer { size = 64; align = 8; signed = false; base = 16; } := x64;\n"
    "typealias integer { size = 32; align = 8; signed = true; } := i32;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := i64;\n\n";

static const char stream[] =
    "typealias integer { size = 32; align = 8; signed = false; map = clock.wall.value; } := time32;\n"
    "typealias integer { size = 64; align = 8; signed = false; map = clock.wall.value; } := time64;\n\n"
    "stream {\n"
    "    id = 0;\n"
    "    packet.context := struct {\n"
    "        time64 timestamp_begin; time64 timestamp_end;\n"
    "        u64 content_size; u64 packet_size;\n"
    "        u64 packet_seq_num; u64 events_discarded;\n"
    "        u32 rank; u32 thread;\n"
    "    };\n"
    "    event.header := struct {\n"
    "        enum : u16 { compact = 0 ... 65534, extended = 65535 } id;\n"
    "        variant <id> {\n"
    "            struct { time32 timestamp; } compact;\n"
    "            struct { u32 id; time64 timestamp; } extended;\n"
    "        } v;\n"
    "    } align(8);\n"
    "    event.context := struct { u32 number; };\n"
    "};\n\n";

void ctf_metadata_print(const ctf_metadata *about, output *out) {
    output_text(out, integers);
    output_text(out, "trace {\n    major = 1; minor = 8; byte_order = be;\n    uuid = \"");
    for (size_t i = 0; i < sizeof about->uuid; i++)
        output_printf(out, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", about->uuid[i]);
    output_text(out, "\";\n    packet.header := struct { u32 magic; u8 uuid[16]; u32 stream_id; "
                     "u64 stream_instance_id; };\n};\n\n");
    output_printf(
        out,
        "env { tracer_name = \"dumpi\"; tracer_release = \"%s\"; dumpi_layout = 1; world_size = %u; };\n\n",
        DUMPI_RELEASE, about->size);
    output_printf(out,
                  "clock { name = wall; freq = 1000000000; offset_s = %" PRId64 "; offset = %" PRId64
                  "; absolute = true; };\n",
                  about->epoch_ns / NS_PER_SECOND, about->epoch_ns % NS_PER_SECOND);
    output_text(out, stream);
    print_types(about, out);
    for (size_t i = 0; i < about->classes.list.count; i++)
        print_class(out, &about->classes.list.items[i], i);
}
