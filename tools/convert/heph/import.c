/* The import of Heph. A file that begins with a dumpi_rank is an export of ours, whose attributes are the
 * fields of its entries; heph_regions.c reads any other. */
#include "convert/heph/reader.h"
#include "convert/importer.h"
#include "convert/restore.h"
#include "lib/progress.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#define DETAIL_PREFIX "call."

/* The attributes of an event that are still to be read. Those of one field stand together. */
typedef struct field_walk {
    restorer *from;
    cursor rest;
    heph_field field;
    bool has_field;
    size_t stem; /* the length of the name of the field being read */
    const char *name;
} field_walk;

static void advance(field_walk *walk) {
    walk->has_field = heph_next_field(&walk->rest, &walk->field);
}

static bool is_at(const field_walk *walk, const char *suffix, bool is_text) {
    const heph_field *field = &walk->field;
    size_t length = strlen(suffix);
    return walk->has_field && field->name_length == walk->stem + length && field->type != HEPH_DOUBLE &&
           (field->type == HEPH_STRING) == is_text && memcmp(field->name, walk->name, walk->stem) == 0 &&
           memcmp(field->name + walk->stem, suffix, length) == 0;
}

static size_t count_items(field_walk walk, const char *suffix, bool is_text, size_t *bytes) {
    size_t count = 0;
    for (; is_at(&walk, suffix, is_text); advance(&walk)) {
        count += walk.field.count;
        if (bytes)
            *bytes += (size_t)(walk.rest.at - walk.field.values.at);
    }
    return count;
}

static dumpi_value read_numbers(field_walk *walk, const char *suffix) {
    int64_t *numbers = restorer_take(walk->from, count_items(*walk, suffix, false, NULL), sizeof *numbers);
    int64_t count = 0;
    for (; is_at(walk, suffix, false); advance(walk))
        for (size_t i = 0; i < walk->field.count; i++)
            numbers[count++] = (int64_t)cursor_u64(&walk->field.values);
    return (dumpi_value){.number = count, .numbers = numbers};
}

static char unescape(const uint8_t *text, size_t length, size_t *at) {
    uint8_t letter = text[(*at)++];
    if (letter == 'x' && length - *at >= 2 && isxdigit(text[*at]) && isxdigit(text[*at + 1])) {
        const char digits[] = {(char)text[*at], (char)text[*at + 1], '\0'};
        *at += 2;
        return (char)strtol(digits, NULL, 16);
    }
    return (char)(letter == 'n' ? '\n' : letter == 't' ? '\t' : letter);
}

/* Returns whether the text goes on in the next string. */
static bool read_piece(cursor *values, char **end) {
    size_t length = cursor_u16(values);
    const uint8_t *text = cursor_take(values, length);
    for (size_t at = 0; at < length;) {
        char letter = (char)text[at++];
        if (letter == '\\' && at == length)
            return true;
        *(*end)++ = (char)(letter == '\\' ? unescape(text, length, &at) : letter);
    }
    return false;
}

/* Each string's count leaves room for the NUL after it. */
static dumpi_value read_texts(field_walk *walk) {
    size_t bytes = 0, most = count_items(*walk, "", true, &bytes);
    dumpi_value *texts = restorer_take(walk->from, most, sizeof *texts);
    char *start = restorer_take(walk->from, bytes, 1), *end = start;
    int64_t count = 0;
    for (; is_at(walk, "", true); advance(walk)) {
        for (size_t i = 0; i < walk->field.count; i++) {
            if (read_piece(&walk->field.values, &end))
                continue;
            texts[count++] = (dumpi_value){.number = end - start, .text = start};
            start = ++end;
        }
    }
    return (dumpi_value){.number = count, .items = texts};
}

static bool read_text_lists(field_walk *walk, dumpi_value *out) {
    dumpi_value lengths = read_numbers(walk, ".lengths");
    return restorer_divide(walk->from, lengths, read_texts(walk), out);
}

static int64_t item_or_zero(const dumpi_value *list, int64_t index) {
    return index < list->number ? list->numbers[index] : 0;
}

static bool read_statuses(field_walk *walk, dumpi_value *out) {
    dumpi_value senders = read_numbers(walk, ".source");
    dumpi_value tags = read_numbers(walk, ".tag");
    dumpi_value sizes = read_numbers(walk, ".bytes");
    dumpi_value errors = read_numbers(walk, ".error");
    dumpi_value cancelled = read_numbers(walk, ".cancelled");
    dumpi_call_status *statuses = restorer_take(walk->from, (size_t)senders.number, sizeof *statuses);
    for (int64_t i = 0; i < senders.number; i++)
        statuses[i] = (dumpi_call_status){item_or_zero(&sizes, i), (int32_t)senders.numbers[i],
                                          (int32_t)item_or_zero(&tags, i), (int32_t)item_or_zero(&errors, i),
                                          (int32_t)item_or_zero(&cancelled, i)};
    *out = (dumpi_value){.number = senders.number, .statuses = statuses};
    return tags.number == senders.number && sizes.number == senders.number;
}

static bool read_value(field_walk *walk, dumpi_shape shape, dumpi_value *out) {
    switch (shape) {
    case DUMPI_SHAPE_SCALAR:
        if (!is_at(walk, "", false) || walk->field.count != 1)
            return false;
        *out = (dumpi_value){.number = (int64_t)cursor_u64(&walk->field.values)};
        advance(walk);
        return true;
    case DUMPI_SHAPE_VECTOR:
    case DUMPI_SHAPE_TRIPLES:
        *out = read_numbers(walk, "");
        return true;
    case DUMPI_SHAPE_TEXT: {
        dumpi_value texts = read_texts(walk);
        *out = texts.items[0];
        return texts.number == 1;
    }
    case DUMPI_SHAPE_TEXTS:
        *out = read_texts(walk);
        return true;
    case DUMPI_SHAPE_TEXT_LISTS:
        return read_text_lists(walk, out);
    default:
        return read_statuses(walk, out);
    }
}

static bool is_named(const dumpi_param *param, const char *name, size_t length) {
    return length && *param->name == *name && strlen(param->name) == length &&
           memcmp(param->name, name, length) == 0;
}

/* The index of the parameter that the attribute belongs to, or `count`. */
static size_t find_param(field_walk *walk, size_t skipped, const dumpi_param *params, size_t count) {
    const char *name = walk->field.name + skipped,
               *dot = memchr(name, '.', walk->field.name_length - skipped);
    size_t length = dot ? (size_t)(dot - name) : walk->field.name_length - skipped, index = 0;
    while (index < count && (!is_named(&params[index], name, length) ||
                             restorer_means_namesake(params, count, index, walk->field.is_array)))
        index++;
    walk->name = walk->field.name;
    walk->stem = skipped + length;
    return index;
}

static bool read_field(field_walk *walk, export_entry *item) {
    const size_t prefix = strlen(DETAIL_PREFIX);
    bool is_detail = walk->field.name_length > prefix && memcmp(walk->field.name, DETAIL_PREFIX, prefix) == 0;
    const dumpi_param *params = is_detail ? entry_details : item->signature->params;
    size_t count = is_detail ? DETAIL_COUNT : item->signature->param_count,
           index = find_param(walk, is_detail ? prefix : 0, params, count);
    if (index == count) {
        advance(walk);
        return true;
    }
    const char *before = walk->field.name;
    *(is_detail ? &item->details_present : &item->present) |= 1U << index;
    bool is_read =
        read_value(walk, params[index].shape, &(is_detail ? item->details : walk->from->args)[index]);
    return is_read && (!walk->has_field || walk->field.name != before);
}

static const char *read_entry(restorer *from, const heph_reader *in, const dumpi_signature *signature) {
    export_entry *item = restorer_begin(from, signature);
    item->rank = in->event.stream;
    item->thread = (uint32_t)in->event.substream;
    item->start_ns = (int64_t)in->event.start_ns;
    item->end_ns = (int64_t)in->event.end_ns;
    field_walk walk = {.from = from, .rest = in->attributes};
    for (advance(&walk); walk.has_field;)
        if (!read_field(&walk, item))
            return "an attribute has the wrong type or length";
    return walk.rest.overrun ? "an attribute is malformed" : restorer_put(from);
}

static void read_entries(heph_reader *in) {
    restorer from = restorer_for(in->to);
    uint32_t next_counter = 0;
    do {
        const dumpi_signature *signature = restorer_signature(&from, in->description);
        from.epoch_ns = in->epoch_ns;
        from.unknown_entries += !signature;
        if (!signature || signature->label != ENTRY_RANK)
            from.lost += in->event.counter - next_counter;
        next_counter = in->event.counter + 1;
        const char *fault = signature ? read_entry(&from, in, signature) : NULL;
        if (fault)
            target_damage(in->to, "offset %" PRIu64 ": %s: %s", in->offset, signature->name, fault);
        /* Nothing that follows a rank that could not begin has a place. */
        if (fault && (!from.is_in_rank || in->event.stream != in->to->head.rank))
            break;
    } while (heph_next_event(in));
    restorer_finish(&from);
}

/* From one dumpi_rank to the next. */
typedef struct rank_extent {
    uint64_t first_offset, end_offset;
    int64_t epoch_ns;
} rank_extent;

static void read_rank(target *part, void *extents) {
    const rank_extent *own = (const rank_extent *)extents + part->index;
    heph_reader *in = heph_open(part);
    if (!in)
        return;
    in->first_offset = in->next_offset = own->first_offset;
    in->end_offset = own->end_offset;
    in->epoch_ns = own->epoch_ns;
    if (heph_next_event(in))
        read_entries(in);
    heph_close(in);
}

static bool begins_rank(const heph_reader *in) {
    return strcmp(in->description, entry_signatures[0].name) == 0;
}

/* Only a walk through all packets finds where the ranks begin. */
static void read_export(heph_reader *in) {
    const double first_share = 0.15;
    ARRAY_OF(rank_extent) extents = {0};
    bool is_wanted = false;
    progress_phase(0, first_share);
    in->is_quiet = true;
    do {
        if (!begins_rank(in))
            continue;
        if (is_wanted)
            extents.items[extents.count - 1].end_offset = in->offset;
        is_wanted = target_wants_rank(in->to, in->event.stream);
        if (is_wanted)
            *ARRAY_ADD(extents) = (rank_extent){in->offset, in->end_offset, in->epoch_ns};
    } while (heph_next_event(in));
    /* Damage may hide ranks that are wanted, so it is told even if it lies in one that is not. */
    in->is_quiet = is_wanted;
    in->next_offset = in->offset;
    (void)heph_next_event(in);
    progress_phase(first_share, 1);
    target_read_parts(in->to, extents.count, read_rank, extents.items);
    free(extents.items);
}

static void read_heph(target *to) {
    heph_reader *in = heph_open(to);
    if (in && heph_next_event(in))
        (begins_rank(in) ? read_export : heph_import_regions)(in);
    heph_close(in);
}

static bool is_heph(const char *path) {
    file_view file;
    const uint8_t *start = file_view_open(&file, path) ? file_view_at(&file, 0, sizeof(uint32_t)) : NULL;
    uint32_t magic = start ? load_u32(start) : 0;
    file_view_close(&file);
    return magic == HEPH_METADATA_MAGIC || magic == HEPH_EVENT_MAGIC;
}

const importer heph_importer = {.name = "Heph", .recognizes = is_heph, .read = read_heph};
