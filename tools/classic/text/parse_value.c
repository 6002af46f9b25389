#include "classic/text/parse_value.h"

#include "classic/text/records.h"
#include "container/format.h"

enum { FIRST_ROOM = 4 };

/* Makes room for one more item, and counts it. The room doubles whenever the count is a power of two. */
static void *add_item(scanner *in, arena *pool, dumpi_value *list, size_t size) {
    size_t count = (size_t)list->number;
    if (count == LIMIT_VECTOR)
        scanner_fail(in, "a list has more than %d elements", LIMIT_VECTOR);
    if (!in->failed && (count == 0 || (count >= FIRST_ROOM && !(count & (count - 1))))) {
        void *room = arena_take(pool, (count ? 2 * count : FIRST_ROOM) * size);
        if (!room)
            scanner_fail(in, "out of memory");
        list->text = room && count ? memcpy(room, list->text, count * size) : room;
    }
    return in->failed ? NULL : (char *)list->text + (size_t)list->number++ * size;
}

static void add_number(scanner *in, arena *pool, dumpi_value *list) {
    int64_t number = scanner_number(in, INT64_MIN, INT64_MAX),
            *place = add_item(in, pool, list, sizeof number);
    if (place)
        *place = number;
}

static void add_triple(scanner *in, arena *pool, dumpi_value *list) {
    for (int i = 0; i < 3; i++) {
        scanner_expect(in, i ? ", " : "[");
        add_number(in, pool, list);
    }
    scanner_expect(in, "]");
    scanner_skip_blank_end(in);
}

static int32_t status_member(scanner *in, const char *lead) {
    scanner_expect(in, lead);
    return (int32_t)scanner_number(in, INT32_MIN, INT32_MAX);
}

static void add_status(scanner *in, arena *pool, dumpi_value *list) {
    scanner_expect(in, "{bytes=");
    dumpi_call_status status = {.bytes = scanner_number(in, INT64_MIN, INT64_MAX)};
    status.cancelled = status_member(in, ", cancelled=");
    status.source = status_member(in, ", source=");
    status.tag = status_member(in, ", tag=");
    status.error = status_member(in, ", error=");
    scanner_expect(in, "}");
    dumpi_call_status *place = add_item(in, pool, list, sizeof status);
    if (place)
        *place = status;
}

dumpi_value parse_numbers(scanner *in, arena *pool, dumpi_shape shape) {
    dumpi_value list = {0};
    scanner_expect(in, "[");
    if (scanner_accept(in, "]"))
        return list;
    do {
        scanner_accept(in, " ");
        (shape == DUMPI_SHAPE_VECTOR    ? add_number
         : shape == DUMPI_SHAPE_TRIPLES ? add_triple
                                        : add_status)(in, pool, &list);
    } while (shape != DUMPI_SHAPE_STATUS && scanner_accept(in, ","));
    scanner_expect(in, "]");
    return list;
}

const char *parse_keep(scanner *in, arena *pool, span text) {
    const char *copy = span_length(text) <= LIMIT_TEXT ? arena_text(pool, text.at, span_length(text)) : NULL;
    if (!copy)
        scanner_fail(in, "a string has more than %d bytes, or memory has run out", LIMIT_TEXT);
    return copy ? copy : "";
}

static span inside(scanner *in, span whole, char opening, char closing) {
    if (span_length(whole) >= 2 && whole.at[0] == opening && whole.end[-1] == closing)
        return (span){whole.at + 1, whole.end - 1};
    scanner_fail(in, "expected a value between %c and %c", opening, closing);
    return (span){whole.at, whole.at};
}

static dumpi_value text_of(scanner *in, arena *pool, span text) {
    return (dumpi_value){.number = (int64_t)span_length(text), .text = parse_keep(in, pool, text)};
}

static void add_value(scanner *in, arena *pool, dumpi_value *list, dumpi_value item) {
    dumpi_value *place = add_item(in, pool, list, sizeof item);
    if (place)
        *place = item;
}

/* Nothing is escaped, so a text may hold the separator. Any way to split it gives the same text again, as
 * long as there are no more than `most` pieces. */
static dumpi_value split_texts(scanner *in, arena *pool, span quoted, const char *separator, int64_t most) {
    dumpi_value list = {0};
    if (!span_length(quoted))
        return list;
    span rest = inside(in, quoted, '"', '"');
    for (const char *end; !in->failed && list.number + 1 < most && (end = span_find(rest, separator));
         rest.at = end + strlen(separator))
        add_value(in, pool, &list, text_of(in, pool, (span){rest.at, end}));
    add_value(in, pool, &list, text_of(in, pool, rest));
    return list;
}

/* A row is empty or between quotes. */
static const char *end_of_row(span rest) {
    for (const char *end = rest.at; (end = span_find((span){end, rest.end}, "], [")); end++) {
        const char *next = end + strlen("], [");
        if ((end == rest.at || (end - rest.at > 1 && end[-1] == '"')) &&
            (next == rest.end || *next == '"' || *next == ']'))
            return end;
    }
    return NULL;
}

static dumpi_value split_lists(scanner *in, arena *pool, span rows, int64_t most) {
    dumpi_value list = {0};
    span rest = inside(in, rows, '[', ']');
    for (const char *end; !in->failed && list.number + 1 < most && (end = end_of_row(rest));
         rest.at = end + strlen("], ["))
        add_value(in, pool, &list, split_texts(in, pool, (span){rest.at, end}, "\"\"", INT64_MAX));
    add_value(in, pool, &list, split_texts(in, pool, rest, "\"\"", INT64_MAX));
    return list;
}

dumpi_value parse_texts(scanner *in, arena *pool, dumpi_shape shape, span whole, int64_t rows) {
    if (shape == DUMPI_SHAPE_TEXT)
        return text_of(in, pool, inside(in, whole, '"', '"'));
    span items = inside(in, whole, '[', ']');
    if (shape == DUMPI_SHAPE_TEXT_LISTS)
        return split_lists(in, pool, items, rows);
    return rows == NO_LENGTH ? split_texts(in, pool, items, "\"\"", INT64_MAX)
                             : split_texts(in, pool, items, "\", \"", rows);
}
