/* Lines of words, and the text helpers of the generator. Every failure ends the program with a message. */
#ifndef DUMPI_GENERATOR_LINE_H
#define DUMPI_GENERATOR_LINE_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_WORDS = 24 };

typedef struct line {
    const char *path;
    int number;
    const char *words[MAX_WORDS]; /* blanks inside brackets do not end a word */
    int word_count;
    const char *condition; /* all that follows the word "if", or NULL */
} line;

line *line_split(const char *path, int number, const char *text);
bool line_has(const line *words, const char *flag);
/* The VALUE of the word KEY=VALUE, or `otherwise`. */
const char *line_option(const line *words, const char *key, const char *otherwise);
/* Fails unless each word from `first` on is in the blank-separated list; "KEY=" there allows any value. */
void line_allow(const line *words, int first, const char *allowed);
long long line_number(const line *words, const char *text);

/* `where` may be NULL. */
__attribute__((format(printf, 2, 3))) _Noreturn void fail(const line *where, const char *format, ...);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);
char *upper_case(const char *text);
char *lower_case(const char *text);
bool same(const char *one, const char *other);
bool is_identifier_char(char c);
char *read_file(const char *path);

/* Generated code goes to one file at a time. */
void output_open(const char *directory, const char *name);
__attribute__((format(printf, 1, 2))) void emit(const char *format, ...);
void output_close(void);

#endif
