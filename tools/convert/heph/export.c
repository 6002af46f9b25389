/* The export to Heph: a stream for each rank, a substream for each thread and an event for each entry. */
#include "convert/entries.h"
#include "convert/heph/packet.h"
#include "lib/escape.h"
#include "lib/message.h"

enum {
    RESTRICTED_PACKET = 128, /* the longest that Heph's convert_trace always accepts */
    TEXT_PIECE = 16000       /* bytes that fit a string even if each needs an escape */
};

static const char *restricted;

typedef struct heph_rank {
    output *out, packet, text;
    uint32_t counter;
    dumpi_error *error;
} heph_rank;

/* The start of an attribute's name. */
typedef struct heph_name {
    const char *prefix, *name;
} heph_name;

static size_t at_most(size_t count, size_t limit) {
    return count < limit ? count : limit;
}

/* An array too long for one attribute goes on in another of the same name. */
static size_t begin_array(heph_rank *to, heph_name key, const char *suffix, uint8_t type, size_t left) {
    size_t count = at_most(left, HEPH_MOST_ITEMS);
    heph_attribute(&to->packet, key.prefix, key.name, suffix, HEPH_ARRAY | type);
    heph_count(&to->packet, count);
    return count;
}

SPECIALIZED void put_number(heph_rank *to, heph_name key, const char *suffix, uint8_t type, int64_t number) {
    heph_attribute(&to->packet, key.prefix, key.name, suffix, type);
    heph_number(&to->packet, (uint64_t)number);
}

typedef int64_t number_getter(const dumpi_value *list, size_t index);

static void put_numbers(heph_rank *to, heph_name key, const char *suffix, const dumpi_value *list,
                        number_getter *get) {
    size_t done = 0, count = (size_t)list->number;
    do
        for (size_t left = begin_array(to, key, suffix, HEPH_SIGNED, count - done); left; left--)
            heph_number(&to->packet, (uint64_t)get(list, done++));
    while (done < count);
}

#define GETTER(name, member)                                                                                 \
    static int64_t name(const dumpi_value *list, size_t i) {                                                 \
        return list->member; /* NOLINT(bugprone-macro-parentheses): a member */                              \
    }
GETTER(get_number, numbers[i])
GETTER(get_length, items[i].number)
GETTER(get_source, statuses[i].source)
GETTER(get_tag, statuses[i].tag)
GETTER(get_bytes, statuses[i].bytes)
GETTER(get_error, statuses[i].error)
GETTER(get_cancelled, statuses[i].cancelled)

static const struct status_part {
    const char *suffix;
    number_getter *get;
    bool is_rare; /* left out where it is 0 throughout */
} status_parts[] = {{".source", get_source, false},
                    {".tag", get_tag, false},
                    {".bytes", get_bytes, false},
                    {".error", get_error, true},
                    {".cancelled", get_cancelled, true}};

static void put_statuses(heph_rank *to, heph_name key, const dumpi_value *list, bool is_single) {
    for (const struct status_part *part = status_parts; part < status_parts + COUNT_OF(status_parts);
         part++) {
        bool is_needed = !part->is_rare;
        for (size_t i = 0; !is_needed && i < (size_t)list->number; i++)
            is_needed = part->get(list, i);
        if (is_needed && is_single)
            put_number(to, key, part->suffix, HEPH_SIGNED, part->get(list, 0));
        else if (is_needed)
            put_numbers(to, key, part->suffix, list, part->get);
    }
}

static size_t pieces_of(const dumpi_value *text) {
    return text->number ? ((size_t)text->number + TEXT_PIECE - 1) / TEXT_PIECE : 1;
}

/* Heph's strings are UTF-8, so other bytes are escaped. A lone backslash at the end says that more follows.
 */
static void put_piece(heph_rank *to, const dumpi_value *text, size_t piece) {
    size_t offset = piece * TEXT_PIECE;
    output_clear(&to->text);
    escape_quoted(&to->text, text->text + offset, at_most((size_t)text->number - offset, TEXT_PIECE));
    to->text.at--;
    if (piece + 1 < pieces_of(text))
        output_char(&to->text, '\\');
    heph_string(&to->packet, to->text.start + 1, output_length(&to->text) - 1);
}

static void put_string(heph_rank *to, heph_name key, const dumpi_value *text) {
    for (size_t piece = 0; piece < pieces_of(text); piece++) {
        heph_attribute(&to->packet, key.prefix, key.name, "", HEPH_STRING);
        put_piece(to, text, piece);
    }
}

static void put_strings(heph_rank *to, heph_name key, const dumpi_value *list) {
    size_t left = 0;
    for (int64_t i = 0; i < list->number; i++)
        left += pieces_of(&list->items[i]);
    size_t room = begin_array(to, key, "", HEPH_STRING, left);
    for (int64_t i = 0; i < list->number; i++) {
        for (size_t piece = 0; piece < pieces_of(&list->items[i]); piece++, left--, room--) {
            if (!room)
                room = begin_array(to, key, "", HEPH_STRING, left);
            put_piece(to, &list->items[i], piece);
        }
    }
}

/* Inlined, so that the length of the prefix is a constant. */
SPECIALIZED void put_field(heph_rank *to, const char *prefix, const dumpi_param *param,
                           const dumpi_value *value) {
    heph_name key = {prefix, param->name};
    switch (param->shape) {
    case DUMPI_SHAPE_SCALAR:
        put_number(to, key, "", param->kind == DUMPI_KIND_FUNCTION ? HEPH_UNSIGNED : HEPH_SIGNED,
                   value->number);
        break;
    case DUMPI_SHAPE_VECTOR:
    case DUMPI_SHAPE_TRIPLES:
        put_numbers(to, key, "", value, get_number);
        break;
    case DUMPI_SHAPE_TEXT:
        put_string(to, key, value);
        break;
    case DUMPI_SHAPE_TEXTS:
        put_strings(to, key, value);
        break;
    case DUMPI_SHAPE_TEXT_LISTS:
        put_numbers(to, key, ".lengths", value, get_length);
        for (int64_t i = 0; i < value->number; i++)
            put_strings(to, key, &value->items[i]);
        break;
    default:
        put_statuses(to, key, value, param->shape == DUMPI_SHAPE_STATUS);
    }
}

static void put_all_fields(heph_rank *to, const export_entry *item) {
    for (uint32_t left = item->present; left; left &= left - 1)
        put_field(to, "", &item->signature->params[__builtin_ctz(left)], &item->args[__builtin_ctz(left)]);
    for (uint32_t left = item->details_present; left; left &= left - 1)
        put_field(to, "call.", &entry_details[__builtin_ctz(left)], &item->details[__builtin_ctz(left)]);
}

static void put_if_short(heph_rank *to, const dumpi_param *param, const dumpi_value *value) {
    size_t before = output_length(&to->packet);
    if (param->shape == DUMPI_SHAPE_SCALAR && !(param->flags & DUMPI_PARAM_HIDDEN))
        put_field(to, "", param, value);
    if (param->shape == DUMPI_SHAPE_TEXT && value->number < RESTRICTED_PACKET) {
        /* convert_trace copies a string into JSON as it is. */
        output_clear(&to->text);
        escape_json(&to->text, value->text, (size_t)value->number);
        heph_attribute(&to->packet, "", param->name, "", HEPH_STRING);
        heph_string(&to->packet, to->text.start + 1, output_length(&to->text) - 2);
    }
    if (output_length(&to->packet) > RESTRICTED_PACKET)
        to->packet.at = to->packet.start + before;
}

static void put_short_fields(heph_rank *to, const export_entry *item) {
    if (item->details_present >> DETAIL_REGION & 1)
        put_if_short(to, &entry_details[DETAIL_REGION], &item->details[DETAIL_REGION]);
    if (item->details_present >> DETAIL_FOLDED & 1)
        put_if_short(to, &entry_details[DETAIL_FOLDED], &item->details[DETAIL_FOLDED]);
    for (uint32_t left = item->present; left; left &= left - 1)
        put_if_short(to, &item->signature->params[__builtin_ctz(left)], &item->args[__builtin_ctz(left)]);
}

static void put_entry(void *self, export_entry *item) {
    heph_rank *to = self;
    if (restricted && item->signature->label > ENTRY_RANK)
        return;
    entry_place(item, 0);
    heph_begin_event(&to->packet,
                     &(heph_event){item->rank, to->counter++, item->thread, (uint64_t)item->start_ns,
                                   (uint64_t)item->end_ns, item->signature->name});
    (restricted ? put_short_fields : put_all_fields)(to, item);
    heph_end(&to->packet);
    if (output_length(&to->packet) > UINT32_MAX - 1)
        message_keep(to->error, "%s: a call's arguments do not fit a Heph packet of 4 GiB", to->out->name);
    output_bytes(to->out, to->packet.start, output_length(&to->packet));
}

static void begin_rank(void *self, void *whole, loop_piece *piece) {
    (void)whole;
    *(heph_rank *)self =
        (heph_rank){&piece->out, output_in_memory(), output_in_memory(), .error = &piece->error};
}

static void lose(void *self, uint64_t calls) {
    ((heph_rank *)self)->counter += (uint32_t)calls;
}

static void end_rank(void *self) {
    heph_rank *to = self;
    output_free(&to->packet);
    output_free(&to->text);
}

static void put_epoch(const conversion *job, output *out) {
    dumpi_trace *first = conversion_open_first(job);
    if (!first)
        return;
    output packet = output_in_memory();
    heph_epoch(&packet, (uint64_t)entries_epoch_ns(first));
    output_bytes(out, packet.start, output_length(&packet));
    output_free(&packet);
    dumpi_trace_close(first);
}

static bool write_heph(conversion *job) {
    const entry_sink sink = {.rank_size = sizeof(heph_rank),
                             .begin_rank = begin_rank,
                             .put = put_entry,
                             .lose = lose,
                             .end_rank = end_rank,
                             .lays_out_folds = restricted != NULL};
    output out;
    if (!destination_create(job->out, "", &out, &job->out->error))
        return false;
    put_epoch(job, &out);
    bool written = entries_walk(job, &sink, NULL, &out);
    return destination_close(&out, &job->out->error) && written;
}

static const command_option options[] = {
    {"restricted", 0, NULL, "heph: only what Heph's convert_trace accepts: short events with no arrays",
     &restricted},
    {0}};

const converter heph_converter = {
    .name = "heph",
    .summary = "a Heph trace file, with every argument",
    .use = "'dumpi convert --to dumpi' reads it back",
    .shape = {.patterns = DESTINATION_ONE_FILE},
    .options = options,
    .write = write_heph,
};
