#include "analysis/report/excerpt.h"

#include <stdlib.h>

enum { MOST_BYTES = 500 };

void excerpt_json(json *to, const char *key, const char *text) {
    if (!text || strnlen(text, MOST_BYTES + 1) <= MOST_BYTES) {
        json_text(to, key, text);
        return;
    }
    int length = MOST_BYTES;
    while (length && (text[length] & 0xc0) == 0x80) /* within a UTF-8 character */
        length--;
    char *start = memory_printf("%.*s\u2026", length, text);
    json_text(to, key, start);
    free(start);
}

void excerpt_ranges(json *to, const char *key, const char *noun, const ranges *set) {
    if (!set->count)
        return;
    char *text = ranges_named(noun, set);
    excerpt_json(to, key, text);
    free(text);
}
