#include "lib/escape.h"

typedef enum dialect { DIALECT_PLAIN, DIALECT_QUOTED, DIALECT_JSON } dialect;

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* The length of the UTF-8 sequence at `at`, or 0 if it is invalid. */
static size_t decode(const uint8_t *at, size_t left, uint32_t *point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *point = at[0];
    if (at[0] < 0x80)
        return 1;
    size_t length = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf4 || length > left)
        return 0;
    *point &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = *point >= 0xd800 && *point <= 0xdfff;
    return *point < smallest[length] || *point > 0x10ffff || surrogate ? 0 : length;
}

static bool is_control(uint32_t point) {
    bool breaks_or_reorders_line =
        (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return point < 0x20 || (point >= 0x7f && point < 0xa0) || breaks_or_reorders_line;
}

static void escape(output *out, const char *text, size_t length, dialect how) {
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t at = 0; at < length;) {
        uint32_t point;
        size_t width = decode(bytes + at, length - at, &point);
        if (width && !is_control(point)) {
            if (how != DIALECT_PLAIN && (point == '"' || point == '\\'))
                output_char(out, '\\');
            output_bytes(out, text + at, width);
            at += width;
        } else if (bytes[at] == '\n' || bytes[at] == '\t') {
            output_text(out, bytes[at++] == '\n' ? "\\n" : "\\t");
        } else if (how == DIALECT_JSON) {
            output_printf(out, "\\u%04x", width ? point : REPLACEMENT_CHARACTER);
            at += width ? width : 1;
        } else {
            output_printf(out, "\\x%02x", bytes[at++]);
        }
    }
}

static void escape_in_quotes(output *out, const char *text, size_t length, dialect how) {
    output_char(out, '"');
    escape(out, text, length, how);
    output_char(out, '"');
}

void escape_bytes(output *out, const char *text, size_t length) {
    escape(out, text, length, DIALECT_PLAIN);
}

void escape_plain(output *out, const char *text) {
    escape_bytes(out, text, strlen(text));
}

char *escape_copy(const char *text) {
    output out = output_in_memory();
    escape_plain(&out, text);
    return output_release(&out);
}

void escape_quoted(output *out, const char *text, size_t length) {
    escape_in_quotes(out, text, length, DIALECT_QUOTED);
}

void escape_json(output *out, const char *text, size_t length) {
    escape_in_quotes(out, text, length, DIALECT_JSON);
}

void escape_csv(output *out, const char *text, size_t length) {
    char *at = output_room(out, 2 * length + 3);
    *at++ = '"';
    size_t first = 0;
    while (first < length && text[first] == ' ')
        first++;
    if (first < length && strchr("=+-@", text[first]))
        *at++ = '\'';
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '"')
            *at++ = '"';
        *at++ = text[i];
    }
    *at++ = '"';
    out->at = at;
}
