/* A file of sst-dumpi, of any version, and the sections that ours share with it. */
#include "trace/trace.h"

#include "base/error.h"
#include "file/path.h"
#include <inttypes.h>

enum { USUAL_BODY_OFFSET = 8, BIASES_SIZE = 8 };

/* Sections have no length, and anything may follow one, so no more than this is loaded for it. */
enum { SMALL_SECTION_MOST = 256 << 10, LIST_SECTION_MOST = 64 << 20 };

#define FIRST_MESH_SIZE_VERSION CLASSIC_VERSION(0, 5, 0)

static dumpi_result conclude(dumpi_trace *trace, const cursor *bytes, uint64_t offset, const char *name,
                             dumpi_error *err) {
    return bytes->overrun ? input_damaged(&trace->bin, offset, err, "the %s claims more than it holds", name)
                          : DUMPI_OK;
}

/* NULL without memory. */
static const char *take_str16(arena *pool, cursor *bytes) {
    uint16_t length = cursor_u16(bytes);
    const uint8_t *text = cursor_take(bytes, length);
    return text ? arena_text(pool, text, length) : "";
}

/* A count of items that take `least` bytes each; 0 and an overrun if they cannot be there. */
static uint32_t take_count(cursor *bytes, size_t least, uint32_t most) {
    uint32_t count = cursor_u32(bytes);
    bytes->overrun |= count > most || count > cursor_left(bytes) / least;
    return bytes->overrun ? 0 : count;
}

static uint32_t take_mesh(cursor *bytes, int32_t *numbers) {
    uint32_t count = take_count(bytes, sizeof *numbers, LIMIT_MESH);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = (int32_t)cursor_u32(bytes);
    return count;
}

static dumpi_result parse_header(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    prologue *head = &trace->head;
    uint8_t *version = trace->info.classic_version;
    for (size_t i = 0; i < sizeof trace->info.classic_version; i++)
        version[i] = cursor_u8(&bytes);
    if (version[0] > INT8_MAX)
        return input_damaged(&trace->bin, offset, err, "the header has the impossible version %u",
                             version[0]);
    head->start_time = (int64_t)cursor_u64(&bytes);
    head->host = take_str16(&trace->storage, &bytes);
    head->user = take_str16(&trace->storage, &bytes);
    if (!head->host || !head->user)
        return error_no_memory(err);
    head->mesh_dimensions = take_mesh(&bytes, head->mesh_coordinates);
    if (head->mesh_dimensions &&
        CLASSIC_VERSION(version[0], version[1], version[2]) >= FIRST_MESH_SIZE_VERSION)
        take_mesh(&bytes, head->mesh_size);
    return conclude(trace, &bytes, offset, "header", err);
}

dumpi_result classic_parse_footer(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    if (cursor_u64(&bytes) != FOOTER_MAGIC)
        return input_damaged(&trace->bin, offset, err, "the footer's magic number is wrong");
    for (size_t array = 0; array < 2; array++)
        for (size_t slot = 0; slot < DUMPI_FOOTER_SLOTS; slot++)
            trace->footer[array][slot] = cursor_u32(&bytes);
    if (!bytes.overrun) {
        trace->info.footer_called = trace->footer[0];
        trace->info.footer_ignored = trace->footer[1];
    }
    return conclude(trace, &bytes, offset, "footer", err);
}

dumpi_result classic_parse_sizes(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    for (uint32_t left = take_count(&bytes, sizeof(int32_t), LIMIT_VECTOR); left; left--) {
        int32_t size = (int32_t)cursor_u32(&bytes);
        buffer_append(&trace->type_sizes, &size, sizeof size);
    }
    return conclude(trace, &bytes, offset, "table of datatype sizes", err);
}

static dumpi_result parse_counters(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    prologue *head = &trace->head;
    head->counter_count = take_count(&bytes, sizeof(uint16_t), DUMPI_MAX_COUNTERS);
    for (uint32_t i = 0; i < head->counter_count; i++) {
        head->counter_names[i] = take_str16(&trace->storage, &bytes);
        if (!head->counter_names[i])
            return error_no_memory(err);
    }
    return conclude(trace, &bytes, offset, "list of counter labels", err);
}

/* Keyvals and function names are the facts that sst-dumpi knows. */
static dumpi_result take_facts(dumpi_trace *trace, cursor *bytes, fact_type type, dumpi_error *err) {
    arena texts = {0};
    dumpi_result result = DUMPI_OK;
    uint32_t left = take_count(bytes, 2 * sizeof(uint16_t), LIMIT_VECTOR);
    for (; left && !result && !bytes->overrun; left--) {
        arena_reset(&texts);
        fact item = {.type = type, .key = type == FACT_NAME ? cursor_u64(bytes) : 0};
        item.name = take_str16(&texts, bytes);
        item.value = type == FACT_KEYVAL ? take_str16(&texts, bytes) : "";
        result = item.name && item.value ? facts_add(trace, &item, err) : error_no_memory(err);
    }
    arena_free(&texts);
    return result;
}

static dumpi_result parse_keyvals(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    dumpi_result result = take_facts(trace, &bytes, FACT_KEYVAL, err);
    return result ? result : conclude(trace, &bytes, offset, "list of keyvals", err);
}

static dumpi_result parse_names(dumpi_trace *trace, cursor bytes, uint64_t offset, dumpi_error *err) {
    dumpi_result result = take_facts(trace, &bytes, FACT_NAME, err);
    return result ? result : conclude(trace, &bytes, offset, "list of function names", err);
}

static const struct indexed_section {
    size_t slot;
    uint64_t most;
    section_parser parse;
} indexed_sections[] = {
    {INDEX_HEADER, SMALL_SECTION_MOST, parse_header},
    {INDEX_FOOTER, SMALL_SECTION_MOST, classic_parse_footer},
    {INDEX_COUNTERS, SMALL_SECTION_MOST, parse_counters},
    {INDEX_SIZES, LIST_SECTION_MOST, classic_parse_sizes},
    {INDEX_KEYVALS, LIST_SECTION_MOST, parse_keyvals},
    {INDEX_NAMES, LIST_SECTION_MOST, parse_names},
};

static dumpi_result check_index(const dumpi_trace *trace, dumpi_error *err) {
    const classic_index *index = &trace->index;
    for (size_t slot = 0; slot < INDEX_SLOTS; slot++)
        if (index->slots[slot] >= index->offset)
            return input_damaged(&trace->bin, index->offset, err,
                                 "the index points to offset %" PRIu64 ", where no section can be",
                                 index->slots[slot]);
    if (!index->slots[INDEX_HEADER] || !index->slots[INDEX_BODY])
        return input_damaged(&trace->bin, index->offset, err, "the index lacks the header or the body");
    return DUMPI_OK;
}

static dumpi_result read_sections(dumpi_trace *trace, dumpi_error *err) {
    dumpi_result result = check_index(trace, err);
    buffer bytes = {0};
    for (size_t i = 0; i < COUNT_OF(indexed_sections) && !result; i++) {
        const struct indexed_section *part = &indexed_sections[i];
        uint64_t offset = trace->index.slots[part->slot], room = classic_index_room(&trace->index, offset);
        if (!offset)
            continue;
        result = input_load(&trace->bin, offset, room < part->most ? room : part->most, &bytes, err);
        if (!result)
            result = part->parse(trace, cursor_over(bytes.bytes, bytes.length), offset, err);
        if (part->slot != INDEX_HEADER)
            result = input_forgive(&trace->bin, result);
    }
    buffer_free(&bytes);
    return result;
}

/* `dumpi pack --time-resolution` leaves this just before the index. */
static dumpi_result take_resolution(dumpi_trace *trace, dumpi_error *err) {
    uint8_t note[2 * sizeof(uint64_t)];
    if (source_read(&trace->bin.bytes, trace->index.offset - sizeof note, note, sizeof note, NULL) ||
        load_u64(note + sizeof(uint64_t)) != RESOLUTION_MARKER)
        return DUMPI_OK;
    const char *value = arena_printf(&trace->storage, "%" PRIu64, load_u64(note));
    return value ? facts_add(trace,
                             &(fact){.type = FACT_PROPERTY, .name = PROPERTY_RESOLUTION, .value = value}, err)
                 : error_no_memory(err);
}

static void count_from_footer(dumpi_trace *trace) {
    for (unsigned label = 0; label < CLASSIC_LABELS && trace->info.footer_called; label++) {
        uint32_t called = trace->footer[0][label], ignored = trace->footer[1][label];
        if (called)
            counts_add(trace, label,
                       (call_count){called, called > ignored ? called - ignored : 0, .folded = 0});
    }
}

dumpi_result classic_file_open(dumpi_trace *trace, dumpi_error *err) {
    size_t prefix_length;
    uint32_t rank;
    trace->info.rank = path_split_rank(trace->bin.path, &prefix_length, &rank) ? (int32_t)rank : -1;
    trace->info.flags = DUMPI_TRACE_CLASSIC_FILE | DUMPI_TRACE_CLASSIC_VALUES;
    input_close(&trace->live);

    uint64_t body = USUAL_BODY_OFFSET, footer = UINT64_MAX;
    if (classic_index_find(&trace->bin, &trace->index)) {
        dumpi_result result = read_sections(trace, err);
        if (!result)
            result = take_resolution(trace, err);
        if (result)
            return result;
        count_from_footer(trace);
        body = trace->index.slots[INDEX_BODY];
        footer = trace->index.slots[INDEX_FOOTER];
        if (footer < body && trace->view != DUMPI_VIEW_STORED)
            footer = trace->index.offset;
    } else {
        trace->index = (classic_index){0};
        trace->info.state = DUMPI_TRACE_CUT;
    }
    trace->window.rules = (window_rules){.first = body + BIASES_SIZE,
                                         .footer = footer,
                                         .old_markers = true,
                                         .cut = trace->info.state == DUMPI_TRACE_CUT};
    uint8_t biases[BIASES_SIZE];
    dumpi_result result = input_read(&trace->bin, body, biases, sizeof biases, err);
    if (result)
        return result;
    trace->head.cpu_bias = (int32_t)load_u32(biases);
    trace->head.wall_bias = (int32_t)load_u32(biases + sizeof(int32_t));
    return DUMPI_OK;
}
