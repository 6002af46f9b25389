/* Takes dumpi2ascii's text apart. The first failure is reported with its line; after it the scanner is at the
 * end and gives zeros, so one check can follow many steps. */
#ifndef DUMPI_CLASSIC_TEXT_SCANNER_H
#define DUMPI_CLASSIC_TEXT_SCANNER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define BLANKS " \t\r"

/* Bytes with no NUL after them. */
typedef struct span {
    const char *at, *end;
} span;

typedef struct scanner {
    const char *name; /* of the input */
    const char *start, *at, *end;
    bool failed;
} scanner;

static inline size_t span_length(span text) {
    return (size_t)(text.end - text.at);
}

static inline bool span_starts_with(span text, const char *word) {
    size_t length = strlen(word);
    return length <= span_length(text) && memcmp(text.at, word, length) == 0;
}

static inline bool span_is(span text, const char *word) {
    return span_length(text) == strlen(word) && span_starts_with(text, word);
}

/* NULL if it is not there. */
static inline const char *span_find(span text, const char *word) {
    return memmem(text.at, span_length(text), word, strlen(word));
}

/* Passes `word` if it comes next. */
static inline bool scanner_accept(scanner *in, const char *word) {
    bool found = span_starts_with((span){in->at, in->end}, word);
    in->at += found ? strlen(word) : 0;
    return found;
}

size_t scanner_line_number(const scanner *in);
__attribute__((format(printf, 2, 3))) void scanner_fail(scanner *in, const char *format, ...);
/* Fails with "expected WHAT", and shows what is there. */
void scanner_miss(scanner *in, const char *what);
void scanner_lack(scanner *in, const char *word);

static inline void scanner_expect(scanner *in, const char *word) {
    if (!scanner_accept(in, word))
        scanner_lack(in, word);
}

int64_t scanner_number(scanner *in, int64_t least, int64_t most);
uint64_t scanner_unsigned(scanner *in);
/* Seconds with up to nine decimals, as nanoseconds. */
int64_t scanner_time(scanner *in);

/* The rest of the line, without the blanks that end it. The first stays in place, and the second goes to the
 * next line. */
span scanner_peek_line(const scanner *in);
span scanner_take_line(scanner *in);
/* As that, but for a value that may end in blanks. */
span scanner_take_verbatim(scanner *in);
/* Goes to the next line if only blanks are left on this one. */
void scanner_skip_blank_end(scanner *in);
/* Only blanks may be left on the line. */
void scanner_end_line(scanner *in);

#endif
