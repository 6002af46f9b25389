#include "classic/text/parse_sections.h"

#include "classic/text/parse_value.h"
#include <stdlib.h>
#include <time.h>

enum { NAME_SLOTS = 2 * DUMPI_LABEL_LIMIT };

void parse_sections_begin(parsed_sections *found) {
    *found = (parsed_sections){.version = {CLASSIC_MAJOR}, .head = {.host = "", .user = ""}};
}

void parse_sections_free(parsed_sections *found) {
    free(found->keyvals.items);
    free(found->names.items);
    free(found->sizes.items);
    arena_free(&found->memory);
}

static const dumpi_signature **slot_for(const dumpi_signature **table, span name) {
    size_t slot = 0;
    for (const char *at = name.at; at < name.end; at++)
        slot = slot * 31 + (unsigned char)*at;
    for (slot %= NAME_SLOTS; table[slot] && !span_is(name, table[slot]->name);)
        slot = (slot + 1) % NAME_SLOTS;
    return &table[slot];
}

const dumpi_signature *parse_function_name(span name) {
    static const dumpi_signature *table[NAME_SLOTS];
    static unsigned listed;
    for (; listed < DUMPI_LABEL_LIMIT; listed++) {
        const dumpi_signature *signature = dumpi_signature_of(listed);
        if (signature)
            *slot_for(table, (span){signature->name, strchr(signature->name, 0)}) = signature;
    }
    return *slot_for(table, name);
}

static const char *take_text(scanner *in, parsed_sections *found) {
    return parse_keep(in, &found->memory, scanner_take_line(in));
}

static const char *take_free_text(scanner *in, parsed_sections *found) {
    return parse_keep(in, &found->memory, scanner_take_verbatim(in));
}

static void take_version(scanner *in, parsed_sections *found) {
    for (size_t i = 0; i < sizeof found->version; i++) {
        if (i)
            scanner_expect(in, ".");
        found->version[i] = (uint8_t)scanner_number(in, 0, i ? UINT8_MAX : INT8_MAX);
    }
    scanner_end_line(in);
}

static void take_start_time(scanner *in, parsed_sections *found) {
    const char *text = parse_keep(in, &found->memory, scanner_peek_line(in));
    struct tm local = {.tm_isdst = -1};
    const char *end = strptime(text, "%a %b %d %H:%M:%S %Y", &local);
    if (strcmp(text, "(null)") == 0) /* beyond the calendar */
        found->head.start_time = INT64_MAX;
    else if (end && !*end)
        found->head.start_time = mktime(&local);
    else
        scanner_miss(in, "a date such as 'Tue Nov 14 22:13:20 2023'");
    scanner_take_line(in);
}

static void take_host(scanner *in, parsed_sections *found) {
    found->head.host = take_text(in, found);
}

static void take_user(scanner *in, parsed_sections *found) {
    found->head.user = take_text(in, found);
}

static void take_dimensions(scanner *in, parsed_sections *found) {
    found->head.mesh_dimensions = (uint32_t)scanner_number(in, 0, LIMIT_MESH);
    scanner_end_line(in);
}

static void take_mesh(scanner *in, uint32_t dimensions, int32_t *numbers) {
    scanner_expect(in, "[");
    for (uint32_t i = 0; i < dimensions; i++) {
        if (i)
            scanner_expect(in, ", ");
        numbers[i] = (int32_t)scanner_number(in, INT32_MIN, INT32_MAX);
    }
    scanner_expect(in, "]");
    scanner_end_line(in);
}

static void take_mesh_size(scanner *in, parsed_sections *found) {
    take_mesh(in, found->head.mesh_dimensions, found->head.mesh_size);
}

static void take_mesh_coordinates(scanner *in, parsed_sections *found) {
    take_mesh(in, found->head.mesh_dimensions, found->head.mesh_coordinates);
}

static void take_keyvals(scanner *in, parsed_sections *found) {
    int64_t count = scanner_number(in, 0, LIMIT_VECTOR);
    scanner_end_line(in);
    for (; count > 0 && !in->failed; count--) {
        span line = scanner_peek_line(in);
        const char *sign = span_find(line, "=");
        if (!sign) {
            scanner_miss(in, "a keyval as KEY=VALUE");
            return;
        }
        const char *key = parse_keep(in, &found->memory, (span){line.at, sign});
        in->at = in->failed ? in->at : sign + 1;
        const char *value = take_free_text(in, found);
        *ARRAY_ADD(found->keyvals) = (dumpi_property){key, value};
    }
}

static void take_counter_names(scanner *in, parsed_sections *found) {
    uint32_t count = (uint32_t)scanner_number(in, 0, DUMPI_MAX_COUNTERS);
    scanner_end_line(in);
    if (count && found->head.counter_count && count != found->head.counter_count)
        scanner_fail(in, "%u counters are listed, but there were %u", count, found->head.counter_count);
    for (uint32_t i = 0; i < count; i++) {
        scanner_expect(in, "    ");
        found->head.counter_names[i] = take_text(in, found);
    }
    found->head.counter_count = count ? count : found->head.counter_count;
}

static void take_name(scanner *in, parsed_sections *found) {
    uint64_t key = scanner_unsigned(in);
    scanner_expect(in, " has label ");
    const char *name = take_free_text(in, found);
    *ARRAY_ADD(found->names) = (dumpi_named_key){key, name};
}

static void take_size(scanner *in, parsed_sections *found) {
    size_t id = (size_t)scanner_number(in, 0, LIMIT_CLASSIC_TYPES - 1);
    const char *lead = span_find(scanner_peek_line(in), " has size ");
    in->at = lead ? lead : in->at;
    scanner_expect(in, " has size ");
    while (found->sizes.count <= id)
        ARRAY_ADD(found->sizes);
    found->sizes.items[id] = (int32_t)scanner_number(in, INT32_MIN, INT32_MAX);
    scanner_end_line(in);
}

static bool take_footer_line(scanner *in, parsed_sections *found) {
    span line = scanner_peek_line(in), name = {line.at, span_find(line, " called ")};
    const dumpi_signature *signature = name.end ? parse_function_name(name) : NULL;
    bool is_total = name.end && span_is(name, "MPI_ALL_FUNCTIONS");
    if (!is_total && (!signature || signature->label >= DUMPI_FOOTER_SLOTS))
        return false;
    unsigned slot = is_total ? DUMPI_FOOTER_SLOTS - 1 : signature->label;
    in->at = name.end + strlen(" called ");
    found->called[slot] = (uint32_t)scanner_number(in, INT32_MIN, UINT32_MAX);
    scanner_expect(in, " times and ignored ");
    found->ignored[slot] = (uint32_t)scanner_number(in, INT32_MIN, UINT32_MAX);
    scanner_expect(in, " times");
    scanner_end_line(in);
    found->has_footer = true;
    return true;
}

bool parse_section_line(scanner *in, parsed_sections *found) {
    static const struct {
        const char *lead;
        void (*take)(scanner *in, parsed_sections *found);
    } kinds[] = {{"version=", take_version},
                 {"starttime=", take_start_time},
                 {"hostname=", take_host},
                 {"username=", take_user},
                 {"meshdim=", take_dimensions},
                 {"meshsize=", take_mesh_size},
                 {"meshcrd=", take_mesh_coordinates},
                 {"Total keyvals: ", take_keyvals},
                 {"Performance counters: ", take_counter_names},
                 {"Function address ", take_name},
                 {"Datatype ", take_size}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (scanner_accept(in, kinds[i].lead)) {
            kinds[i].take(in, found);
            return true;
        }
    }
    return take_footer_line(in, found);
}
