/* Writes JSON as a stream and sees to the commas. `key` names a member of an object and is not escaped; it is
 * NULL for an element of an array, at the top level and after json_key_from_trace(). */
#ifndef DUMPI_LIB_JSON_H
#define DUMPI_LIB_JSON_H

#include "lib/escape.h"

typedef struct json {
    output *out;
    bool needs_comma;
} json;

/* Starts a value that the caller then writes to `out`. */
static inline void json_value(json *to, const char *key) {
    if (to->needs_comma)
        output_char(to->out, ',');
    to->needs_comma = true;
    if (key) {
        output_char(to->out, '"');
        output_text(to->out, key);
        output_text(to->out, "\":");
    }
}

static inline void json_key_from_trace(json *to, const char *key) {
    json_value(to, NULL);
    escape_json(to->out, key, strlen(key));
    output_char(to->out, ':');
    to->needs_comma = false;
}

/* `bracket` is '{' or '['. */
static inline void json_open(json *to, const char *key, char bracket) {
    json_value(to, key);
    output_char(to->out, bracket);
    to->needs_comma = false;
}

static inline void json_close(json *to, char bracket) {
    output_char(to->out, bracket);
    to->needs_comma = true;
}

static inline void json_signed(json *to, const char *key, int64_t value) {
    json_value(to, key);
    output_signed(to->out, value);
}

static inline void json_unsigned(json *to, const char *key, uint64_t value) {
    json_value(to, key);
    output_unsigned(to->out, value);
}

static inline void json_bool(json *to, const char *key, bool value) {
    json_value(to, key);
    output_text(to->out, value ? "true" : "false");
}

static inline void json_null(json *to, const char *key) {
    json_value(to, key);
    output_text(to->out, "null");
}

/* Writes nothing if `text` is NULL. */
static inline void json_text(json *to, const char *key, const char *text) {
    if (!text)
        return;
    json_value(to, key);
    escape_json(to->out, text, strlen(text));
}

#endif
