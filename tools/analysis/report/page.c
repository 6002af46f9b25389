#include "analysis/report/page.h"

/* Only "<" can end a script element or open a comment in it, and JSON has one only within a string. */
static const char escaped_less[] = "\\u003c";

void page_write_between(output *out, const unsigned char *head, const char *data, const unsigned char *tail) {
    output_text(out, (const char *)head);
    for (const char *less; (less = strchr(data, '<')); data = less + 1) {
        output_bytes(out, data, (size_t)(less - data));
        output_text(out, escaped_less);
    }
    output_text(out, data);
    output_text(out, (const char *)tail);
}

size_t page_size_of(const char *data) {
    size_t size = 0;
    for (; *data; data++)
        size += *data == '<' ? strlen(escaped_less) : 1;
    return size;
}
