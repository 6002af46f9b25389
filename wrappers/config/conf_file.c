#include "config/conf_file.h"

#include <string.h>

#define BLANKS " \t\f\v"
#define SEPARATORS BLANKS "="

static bool is_quote(char c) {
    return c == '"' || c == '\'';
}

static void trim_end(char *text) {
    for (size_t length = strlen(text); length > 0 && strchr(BLANKS, text[length - 1]);)
        text[--length] = '\0';
}

/* Ends the text at `*at` at its closing quote or, if it has no quotes, at one of `stops`. */
static char *take(char **at, const char *stops, bool *is_unclosed) {
    char *start = *at;
    bool quoted = is_quote(*start);
    char *end = quoted ? strchr(start + 1, *start) : NULL;
    *is_unclosed |= quoted && !end;
    bool closed = end != NULL;
    start += quoted;
    if (!closed)
        end = start + strcspn(start, stops);
    *at = *end && *end != '#' ? end + 1 : end;
    *end = '\0';
    if (!closed)
        trim_end(start);
    return start;
}

bool conf_file_next(char **rest, conf_line *line) {
    for (char *at; (at = strsep(rest, "\n"));) {
        line->number++;
        line->is_unclosed = false;
        at += strspn(at, SEPARATORS);
        if (!*at || *at == '#')
            continue;
        line->key = take(&at, SEPARATORS "#", &line->is_unclosed);
        at += strspn(at, SEPARATORS);
        line->value = take(&at, "#", &line->is_unclosed);
        return true;
    }
    return false;
}
