#include "classic/text/scanner.h"

#include "lib/digits.h"
#include "lib/message.h"
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_ROOM = 256, QUOTED_MOST = 60 };

/* A bias and the most seconds that a record adds to it. */
#define SECONDS_MOST (INT64_C(1) << 31 | UINT16_MAX)

size_t scanner_line_number(const scanner *in) {
    size_t number = 1;
    for (const char *at = in->start; (at = memchr(at, '\n', (size_t)(in->at - at))); at++)
        number++;
    return number;
}

void scanner_fail(scanner *in, const char *format, ...) {
    char message[MESSAGE_ROOM];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (!in->failed)
        message_say("%s:%zu: %s", in->name, scanner_line_number(in), message);
    in->failed = true;
    in->at = in->end;
}

void scanner_miss(scanner *in, const char *what) {
    size_t length = span_length(scanner_peek_line(in));
    if (length)
        scanner_fail(in, "expected %s, found '%.*s'", what, length < QUOTED_MOST ? (int)length : QUOTED_MOST,
                     in->at);
    else
        scanner_fail(in, "expected %s, found the end of the %s", what, in->at == in->end ? "text" : "line");
}

void scanner_lack(scanner *in, const char *word) {
    char what[MESSAGE_ROOM / 2];
    snprintf(what, sizeof what, "'%s'", word);
    scanner_miss(in, what);
}

static bool at_digit(const scanner *in) {
    return in->at < in->end && *in->at >= '0' && *in->at <= '9';
}

uint64_t scanner_unsigned(scanner *in) {
    if (!at_digit(in))
        scanner_miss(in, "a number");
    uint64_t number = 0;
    while (at_digit(in))
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *in->at++ - '0', &number))
            scanner_fail(in, "a number needs more than 64 bits");
    return in->failed ? 0 : number;
}

int64_t scanner_number(scanner *in, int64_t least, int64_t most) {
    bool negative = scanner_accept(in, "-");
    uint64_t magnitude = scanner_unsigned(in);
    int64_t number = (int64_t)(negative ? 0 - magnitude : magnitude);
    if (magnitude > (uint64_t)INT64_MAX + negative || number < least || number > most)
        scanner_fail(in, "%s%" PRIu64 " is not between %" PRId64 " and %" PRId64, negative ? "-" : "",
                     magnitude, least, most);
    return in->failed ? 0 : number;
}

int64_t scanner_time(scanner *in) {
    bool negative = scanner_accept(in, "-");
    int64_t ns = scanner_number(in, 0, negative ? INT32_MAX : SECONDS_MOST) * NS_PER_SECOND;
    if (scanner_accept(in, ".")) {
        int64_t fraction = 0, places = 0;
        for (; at_digit(in); in->at++)
            fraction = places++ < 9 ? 10 * fraction + (*in->at - '0') : fraction;
        for (; places < 9; places++)
            fraction *= 10;
        ns += fraction;
    }
    return negative ? -ns : ns;
}

static const char *end_of_line(const scanner *in) {
    const char *end = memchr(in->at, '\n', (size_t)(in->end - in->at));
    return end ? end : in->end;
}

static span without_blanks(span line) {
    while (line.end > line.at && line.end[-1] && strchr(BLANKS, line.end[-1]))
        line.end--;
    return line;
}

span scanner_peek_line(const scanner *in) {
    return without_blanks((span){in->at, end_of_line(in)});
}

span scanner_take_verbatim(scanner *in) {
    span line = {in->at, end_of_line(in)};
    in->at = line.end + (line.end < in->end);
    line.end -= line.end > line.at && line.end[-1] == '\r';
    return line;
}

span scanner_take_line(scanner *in) {
    return without_blanks(scanner_take_verbatim(in));
}

void scanner_skip_blank_end(scanner *in) {
    if (!span_length(scanner_peek_line(in)))
        scanner_take_line(in);
}

void scanner_end_line(scanner *in) {
    while (scanner_accept(in, " ") || scanner_accept(in, "\t") || scanner_accept(in, "\r"))
        continue;
    if (!scanner_accept(in, "\n") && in->at != in->end)
        scanner_miss(in, "the end of the line");
}
