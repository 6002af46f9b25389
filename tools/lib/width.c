#include "lib/width.h"

#include "lib/memory.h"
#include <ctype.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { LEAST_WIDTH = 40, PIPE_WIDTH = 120 };

#define ELLIPSIS "..."

size_t width_of_terminal(void) {
    const char *given = getenv("COLUMNS");
    char *end = NULL;
    long columns = given ? strtol(given, &end, 10) : 0;
    struct winsize window;
    if (columns <= 0 || *end)
        columns =
            ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : PIPE_WIDTH;
    return columns < LEAST_WIDTH ? LEAST_WIDTH : (size_t)columns;
}

/* A character's columns count at its first byte. From U+3000 on, nearly all that is in use takes two. */
static size_t columns_of(char letter) {
    uint8_t byte = (uint8_t)letter;
    return (byte & 0xc0) == 0x80 ? 0 : byte >= 0xe3 ? 2 : 1;
}

size_t width_of(const char *text) {
    size_t width = 0;
    for (; *text; text++)
        width += columns_of(*text);
    return width;
}

static bool is_in_identifier(char letter) {
    return isalnum((unsigned char)letter) || letter == '_';
}

/* The bracket that closes the template arguments which begin at `at`, or NULL if none do. */
static char *end_of_arguments(const char *name, char *at) {
    const size_t keyword = strlen("operator");
    if (*at != '<' || at == name || !is_in_identifier(at[-1]) ||
        ((size_t)(at - name) >= keyword && strncmp(at - keyword, "operator", keyword) == 0))
        return NULL;
    for (size_t depth = 0; *at; at++) {
        depth += *at == '<';
        if (*at == '>' && !--depth)
            return at;
    }
    return NULL;
}

static void drop_template_arguments(char *name) {
    for (char *at = name; *at; at++) {
        const char *end = end_of_arguments(name, at);
        if (end)
            memmove(at + 1, end, strlen(end) + 1);
    }
}

/* Drops the suffixes of the file in "libfoo.so.1+0x1a30", or all of it. */
static void drop_file(char *name, bool is_whole) {
    char *offset = strstr(name, "+0x"), *start = NULL;
    for (char *at = offset; at && at > name && at[-1] != '('; at--)
        start = is_whole || at[-1] == '.' ? at - 1 : start;
    if (start)
        memmove(start, offset, strlen(offset) + 1);
}

/* Returns false if there is none, or if only a class is left and that is to stay. */
static bool drop_outer_scope(char *name, bool keeps_class) {
    const char *first = strstr(name, "::");
    if (!first || (keeps_class && !strstr(first + 2, "::")))
        return false;
    memmove(name, first + 2, strlen(first + 2) + 1);
    return true;
}

static void simplify(char *name, size_t room) {
    drop_template_arguments(name);
    drop_file(name, false);
    while (width_of(name) > room && drop_outer_scope(name, true))
        continue;
}

void width_simplify(char *name) {
    simplify(name, 0);
}

static void write_ends(output *out, const char *name, size_t room) {
    size_t left = room - strlen(ELLIPSIS), head_room = left / 2;
    const char *head_end = name, *tail = name + strlen(name);
    for (; columns_of(*head_end) <= head_room; head_end++) {
        head_room -= columns_of(*head_end);
        left -= columns_of(*head_end);
    }
    for (; columns_of(tail[-1]) <= left; tail--)
        left -= columns_of(tail[-1]);
    while (*tail && !columns_of(*tail))
        tail++;
    output_bytes(out, name, (size_t)(head_end - name));
    output_text(out, ELLIPSIS);
    output_text(out, tail);
}

void width_fit(output *out, const char *name, size_t room) {
    if (width_of(name) <= room) {
        output_text(out, name);
        return;
    }
    char *copy = memory_copy_text(name);
    simplify(copy, room);
    if (width_of(copy) > room)
        drop_file(copy, true);
    if (width_of(copy) > room)
        drop_outer_scope(copy, false);
    if (width_of(copy) <= room)
        output_text(out, copy);
    else
        write_ends(out, copy, room);
    free(copy);
}
