#include "convert/entries.h"
#include "fuzz_sources.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { CLASSES = 12, MOST_FIELDS = DETAIL_COUNT + DUMPI_MAX_ARGS, PACKET_HEAD = 88 };

typedef enum field_type {
    NUMBER,
    TEXT,
    STATUS,
    NUMBERS,
    TEXTS,
    STATUSES,
    TEXT_LISTS,
    FIELD_TYPES
} field_type;

typedef struct event_class {
    size_t field_count;
    field_type fields[MOST_FIELDS];
} event_class;

static const char preamble[] =
    "/* CTF 1.8 */ typealias integer { size = 8; align = 8; } := u8; typealias integer { size = 32; align = "
    "8; } := u32;\n"
    "typealias integer { size = 64; align = 8; signed = true; } := i64; typealias integer { size = 64; align "
    "= 8; } := u64;\n"
    "typealias struct { i64 _source; i64 _tag; i64 _bytes; i64 _error; i64 _cancelled; } := status;\n"
    "trace { major = 1; minor = 8; byte_order = be; }; clock { name = wall; freq = 1000000000; };\n"
    "env { tracer_name = \"dumpi\"; dumpi_layout = 1; };\n"
    "typealias integer { size = 64; align = 8; map = clock.wall.value; } := time;\n"
    "stream { packet.context := struct { u8 unused[48]; u64 content_size; u64 packet_size; u8 rest[16];\n"
    "    u32 rank; u32 thread; };\n"
    "  event.header := struct { u8 id; time timestamp; }; event.context := struct { u32 number; }; };\n";

static field_type proper_type(dumpi_shape shape) {
    static const field_type types[] = {[DUMPI_SHAPE_SCALAR] = NUMBER,   [DUMPI_SHAPE_VECTOR] = NUMBERS,
                                       [DUMPI_SHAPE_TRIPLES] = NUMBERS, [DUMPI_SHAPE_TEXT] = TEXT,
                                       [DUMPI_SHAPE_TEXTS] = TEXTS,     [DUMPI_SHAPE_TEXT_LISTS] = TEXT_LISTS,
                                       [DUMPI_SHAPE_STATUS] = STATUS,   [DUMPI_SHAPE_STATUSES] = STATUSES};
    return types[shape];
}

/* Most fields are there, if they are `is_usual`, and most have their proper types. Lists have two items. */
static void declare_fields(output *text, event_class *made, const dumpi_param *params, size_t count,
                           bool is_usual, cursor *from) {
    static const char *const elements[] = {"i64", "string", "status", "i64", "string", "status", "string"};
    bool is_declared = false;
    for (size_t i = 0; i < count; i++) {
        uint8_t choice = cursor_u8(from);
        /* The library aborts if a name stands twice. */
        bool has_namesake = i && strcmp(params[i].name, params[i - 1].name) == 0;
        is_declared = !(has_namesake && is_declared) && (is_usual ? choice / 8 != 30 : choice >= 224);
        if (!is_declared)
            continue;
        field_type type = choice >= 252 ? cursor_u8(from) % FIELD_TYPES : proper_type(params[i].shape);
        made->fields[made->field_count++] = type;
        if (type == TEXT_LISTS)
            output_printf(text, "i64 _%s_lengths[2]; ", params[i].name);
        output_printf(text, "%s _%s%s; ", elements[type], params[i].name, type >= NUMBERS ? "[2]" : "");
    }
}

static void declare_class(output *text, event_class *made, size_t id, cursor *from) {
    uint16_t choice = cursor_u16(from);
    const dumpi_signature *signature = id % 3 ? dumpi_signature_of(choice % DUMPI_LABEL_LARGE) : NULL;
    if (!signature)
        signature = &entry_signatures[id ? choice % COUNT_OF(entry_signatures) : 0];
    output_printf(text, "event { name = \"%s\"; id = %zu; context := struct { u8 _duration_ns; ",
                  signature->name, id);
    declare_fields(text, made, entry_details, id ? DETAIL_COUNT : 0, false, from);
    output_text(text, "}; fields := struct { ");
    declare_fields(text, made, signature->params, signature->param_count, true, from);
    output_text(text, "}; };\n");
}

static void put_numbers(output *packet, size_t count, cursor *from) {
    for (size_t i = 0; i < count; i++) {
        uint8_t byte = cursor_u8(from);
        put_u64(output_take(packet, 8), byte < 128   ? byte % 4U
                                        : byte < 192 ? byte - 136U
                                                     : UINT64_MAX >> (byte - 192));
    }
}

static void put_field(output *packet, field_type type, cursor *from) {
    static const size_t numbers[FIELD_TYPES] = {
        [NUMBER] = 1, [STATUS] = 5, [NUMBERS] = 2, [STATUSES] = 10, [TEXT_LISTS] = 2};
    put_numbers(packet, numbers[type], from);
    static const char *const texts[] = {"", "ending", "clock.init", "5 -7 1", "import.lacks", "\xff\n"};
    for (int left = type == TEXT ? 1 : type == TEXTS || type == TEXT_LISTS ? 2 : 0; left; left--) {
        const char *text = texts[cursor_u8(from) % COUNT_OF(texts)];
        output_bytes(packet, text, strlen(text) + 1);
    }
}

/* It begins with a dumpi_rank that says rank 0 of 1, if its first two fields are as they should be. */
static void write_stream(output *packet, const event_class *classes, cursor *from) {
    memset(output_take(packet, PACKET_HEAD), 0, PACKET_HEAD);
    for (uint32_t number = 0; cursor_left(from) && !from->overrun; number++) {
        uint8_t choice = cursor_u8(from),
                id = number ? (uint8_t)(choice < 254 ? 1 + choice % (CLASSES - 1) : 0) : 0;
        put_u8(put_u32(put_u64(put_u8(output_take(packet, 14), id), number), number + (choice == 253)),
               choice);
        cursor sound = cursor_over((const uint8_t[]){0, 1}, 2);
        for (size_t i = 0; i < classes[id].field_count; i++)
            put_field(packet, classes[id].fields[i], !number && i < 2 ? &sound : from);
    }
    uint64_t bits = 8 * output_length(packet);
    put_u64(put_u64((uint8_t *)packet->start + 48, bits), bits);
}

static void save(const char *directory, const char *name, output *bytes) {
    char *path = memory_printf("%s/%s", directory, name);
    fuzz_save(path, bytes->start, output_length(bytes));
    output_free(bytes);
    free(path);
}

void fuzz_write_ctf(const char *directory, cursor choices) {
    event_class classes[CLASSES] = {0};
    output text = output_in_memory(), packet = output_in_memory();
    output_text(&text, preamble);
    for (size_t id = 0; id < CLASSES; id++)
        declare_class(&text, &classes[id], id, &choices);
    write_stream(&packet, classes, &choices);
    mkdir(directory, 0777);
    save(directory, "metadata", &text);
    save(directory, "rank-0000-thread-0", &packet);
}
