#include "support/secret.h"

#include "support/basics.h"
#include <stdlib.h>

#define BLANKS " \t\r\n"
#define QUOTES "\"'"

enum { LONGEST_NAME = 255 };

typedef struct span {
    const char *start, *end;
} span;

static bool is_one_of(char letter, const char *letters) {
    return letter && strchr(letters, letter);
}

/* Not <ctype.h>, which follows the program's locale. */
static char folded(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

static bool is_letter(char letter) {
    return folded(letter) >= 'a' && folded(letter) <= 'z';
}

static bool is_in_name(char letter) {
    return is_letter(letter) || is_one_of(letter, "0123456789_-.");
}

static bool ends_in_word(span name, const char *word) {
    size_t length = strlen(word), whole = (size_t)(name.end - name.start);
    const char *last = name.end - (whole < length ? whole : length);
    for (size_t i = 0; i < length; i++)
        if (last + i == name.end || folded(last[i]) != word[i])
            return false;
    return last == name.start || !is_letter(last[-1]) ||
           (last[-1] == folded(last[-1]) && *last != folded(*last));
}

static bool says_secret(span name) {
    static const char *const words[] = {"password",   "passwd",    "passphrase", "secret",     "token",
                                        "credential", "accesskey", "apikey",     "privatekey", "accountkey"};
    char letters[LONGEST_NAME + 1];
    size_t count = 0;
    for (const char *at = name.start; at < name.end && count < LONGEST_NAME; at++)
        if (is_letter(*at))
            letters[count++] = folded(*at);
    letters[count] = '\0';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        for (const char *found = letters; (found = strstr(found, words[i])); found++)
            if (!starts_with(found, "tokeniz") && !starts_with(found, "tokenis") &&
                !starts_with(found, "secretar"))
                return true;
    /* These are also parts of harmless words. */
    return ends_in_word(name, "pass") || ends_in_word(name, "pwd");
}

bool secret_is_named(const char *name) {
    return name && says_secret((span){name, name + strlen(name)});
}

static const char *skip(const char *at, const char *end, const char *letters) {
    while (at < end && is_one_of(*at, letters))
        at++;
    return at;
}

static const char *skip_to(const char *at, const char *end, const char *letters) {
    while (at < end && !is_one_of(*at, letters))
        at++;
    return at;
}

static const char *skip_name(const char *at, const char *end) {
    while (at < end && is_in_name(*at))
        at++;
    return at;
}

/* An option, or a bare key as in "-var password", but no file's name. */
static bool takes_next_word(span name, span next) {
    return (*name.start == '-' || !memchr(name.start, '.', (size_t)(name.end - name.start))) &&
           !(next.end - next.start > 2 && starts_with(next.start, "--")) && says_secret(name);
}

bool secret_follows(const char *previous, const char *word) {
    span name = {previous, previous + strlen(previous)};
    return skip_name(name.start, name.end) == name.end &&
           takes_next_word(name, (span){word, word + strlen(word)});
}

/* It ends at its closing quote, or else at one of `stops`. */
static span value_at(const char *at, const char *end, const char *stops) {
    if (at == end || !is_one_of(*at, QUOTES))
        return (span){at, skip_to(at, end, stops)};
    const char *close = at + 1;
    while (close < end && *close != *at)
        close += *close == '\\' && close + 1 < end ? 2 : 1;
    return (span){at + 1, close};
}

/* From just after the "//" of an address. A password may itself have an '@'. */
static span password_in_address(const char *at, const char *end) {
    const char *host_end = skip_to(at, end, "/" BLANKS), *colon = skip_to(at, host_end, ":");
    const char *sign = memrchr(colon, '@', (size_t)(host_end - colon));
    return sign ? (span){colon + 1, sign} : (span){end, end};
}

/* Empty if what follows the name is no secret. */
static span secret_after(span name, span text) {
    const char *end = text.end, *sign = skip(skip(name.end, end, QUOTES), end, BLANKS);
    if (end - name.end > 3 && memcmp(name.end, "://", 3) == 0)
        return password_in_address(name.end + 3, end);
    /* A text that is one assignment has all the rest for its value. */
    if (sign < end && is_one_of(*sign, "=:") && says_secret(name))
        return name.start == text.start ? (span){sign + 1, end}
                                        : value_at(skip(sign + 1, end, BLANKS), end, BLANKS);
    bool is_word = name.start == text.start || is_one_of(name.start[-1], BLANKS QUOTES);
    if (is_word && name.end < end && is_one_of(*name.end, BLANKS) && takes_next_word(name, (span){sign, end}))
        return value_at(sign, end, BLANKS);
    return (span){end, end};
}

static span next_secret(span text, const char *at) {
    while (at < text.end) {
        span name = {at, skip_name(at, text.end)};
        span found = name.end > at ? secret_after(name, text) : (span){0};
        if (found.start < found.end)
            return found;
        at = name.end > at ? name.end : at + 1;
    }
    return (span){text.end, text.end};
}

static size_t put(char *out, size_t length, const char *piece, size_t size) {
    if (out)
        memcpy(out + length, piece, size);
    return length + size;
}

size_t secret_mask(const char *text, size_t length, bool is_secret, char *out) {
    span whole = {text, text + length};
    size_t written = 0;
    for (const char *at = text; at < whole.end;) {
        span hidden = is_secret ? whole : next_secret(whole, at);
        written = put(out, written, at, (size_t)(hidden.start - at));
        if (hidden.start < hidden.end)
            written = put(out, written, SECRET_MASK, strlen(SECRET_MASK));
        at = hidden.end;
    }
    return written;
}

char *secret_masked_copy(const char *text, bool is_secret) {
    size_t length = strlen(text);
    char *copy = calloc(secret_mask(text, length, is_secret, NULL) + 1, 1);
    if (copy)
        secret_mask(text, length, is_secret, copy);
    return copy;
}
