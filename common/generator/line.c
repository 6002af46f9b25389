#include "line.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static FILE *output;

void fail(const line *where, const char *format, ...) {
    va_list args;
    va_start(args, format);
    if (where)
        fprintf(stderr, "%s:%d: ", where->path, where->number);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    exit(1);
}

char *text_of(const char *format, ...) {
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        fail(NULL, "out of memory");
    return text;
}

static char *with_each_char(const char *text, int (*change)(int)) {
    char *copy = text_of("%s", text);
    for (char *c = copy; *c; c++)
        *c = (char)change((unsigned char)*c);
    return copy;
}

char *upper_case(const char *text) {
    return with_each_char(text, toupper);
}

char *lower_case(const char *text) {
    return with_each_char(text, tolower);
}

bool same(const char *one, const char *other) {
    return one && other && strcmp(one, other) == 0;
}

bool is_identifier_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

char *read_file(const char *path) {
    FILE *file = fopen(path, "r");
    if (!file)
        fail(NULL, "%s: %s", path, strerror(errno));
    char *text = NULL;
    size_t capacity = 0;
    bool empty = getdelim(&text, &capacity, '\0', file) < 0;
    fclose(file);
    if (empty)
        free(text);
    return empty ? text_of("%s", "") : text;
}

static const char *end_of_word(const line *where, const char *at) {
    int depth = 0;
    for (; *at && (depth > 0 || *at != ' '); at++)
        depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (depth != 0)
        fail(where, "unbalanced brackets");
    return at;
}

line *line_split(const char *path, int number, const char *text) {
    line *words = calloc(1, sizeof *words);
    if (!words)
        fail(NULL, "out of memory");
    *words = (line){.path = path, .number = number};
    for (text += strspn(text, " "); *text && *text != '#'; text += strspn(text, " ")) {
        if (strncmp(text, "if ", 3) == 0) {
            words->condition = text_of("%.*s", (int)strcspn(text + 3, "#"), text + 3);
            break;
        }
        if (words->word_count == MAX_WORDS)
            fail(words, "more than %d words", MAX_WORDS);
        const char *end = end_of_word(words, text);
        words->words[words->word_count++] = text_of("%.*s", (int)(end - text), text);
        text = end;
    }
    return words;
}

bool line_has(const line *words, const char *flag) {
    for (int i = 2; i < words->word_count; i++)
        if (same(words->words[i], flag))
            return true;
    return false;
}

const char *line_option(const line *words, const char *key, const char *otherwise) {
    size_t length = strlen(key);
    for (int i = 0; i < words->word_count; i++)
        if (strncmp(words->words[i], key, length) == 0 && words->words[i][length] == '=')
            return words->words[i] + length + 1;
    return otherwise;
}

void line_allow(const line *words, int first, const char *allowed) {
    for (int i = first; i < words->word_count; i++) {
        const char *word = words->words[i];
        size_t length = strcspn(word, "=");
        length += word[length] == '=';
        if (!strstr(text_of(" %s ", allowed), text_of(" %.*s ", (int)length, word)))
            fail(words, "unknown word '%s'; allowed here: %s", word, allowed);
    }
}

long long line_number(const line *words, const char *text) {
    char *end = NULL;
    long long value = text ? strtoll(text, &end, 10) : 0;
    if (!text || end == text || *end)
        fail(words, "expected a number, found '%s'", text ? text : "");
    return value;
}

void output_open(const char *directory, const char *name) {
    const char *path = text_of("%s/%s", directory, name);
    output = fopen(path, "w");
    if (!output)
        fail(NULL, "%s: %s", path, strerror(errno));
    if (!strstr(name, ".flags"))
        emit("/* Generated from the schema of MPI calls. Do not edit. */\n");
}

void emit(const char *format, ...) {
    va_list args;
    va_start(args, format);
    vfprintf(output, format, args);
    va_end(args);
}

void output_close(void) {
    if (ferror(output) || fclose(output) != 0)
        fail(NULL, "cannot write generated code: %s", strerror(errno));
}
