#include "config/values.h"

#include "config/spelling.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_CHOICE = 32 };

static void first_word(const char *text, char word[LONGEST_CHOICE]) {
    snprintf(word, LONGEST_CHOICE, "%.*s", (int)strcspn(text, " \t=;,"), text);
}

const choice *value_choice(const char *text, const choice *choices) {
    char word[LONGEST_CHOICE];
    first_word(text, word);
    for (; choices->word; choices++)
        if (spelling_same(word, choices->word))
            return choices;
    return NULL;
}

void value_suggest(const char *text, const choice *choices, buffer *advice) {
    char word[LONGEST_CHOICE];
    first_word(text, word);
    guess meant = {.typed = word};
    size_t count = 0;
    for (; choices[count].word && !choices[count].is_alias; count++)
        spelling_offer(&meant, choices[count].word);
    if (meant.best)
        buffer_printf(advice, "did you mean '%s'?", meant.best);
    for (size_t i = 0; !meant.best && i < count; i++)
        buffer_printf(advice, "%s%s", i == 0 ? "use " : i + 1 < count ? ", " : " or ", choices[i].word);
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Not strtod(), which follows the program's locale. */
bool value_size(const char *text, uint64_t unit, uint64_t *out) {
    static const choice units[] = {{"b", 0, false},
                                   {"k", 10, false},
                                   {"kb", 10, false},
                                   {"kib", 10, false},
                                   {"m", 20, false},
                                   {"mb", 20, false},
                                   {"mib", 20, false},
                                   {"g", 30, false},
                                   {"gb", 30, false},
                                   {"gib", 30, false},
                                   {0}};
    if (!is_digit(*text))
        return false;
    double number = 0, place = 1;
    for (; is_digit(*text); text++)
        number = 10 * number + (*text - '0');
    if (*text == '.')
        while (is_digit(*++text))
            number += (place /= 10) * (*text - '0');
    text += strspn(text, " \t");
    const choice *named = value_choice(text, units);
    number *= (double)(named ? UINT64_C(1) << named->value : unit);
    if ((*text && !named) || number > 0x1p50)
        return false;
    *out = (uint64_t)number;
    return true;
}

bool value_mesh(const char *text, mesh_numbers *out) {
    mesh_numbers read = {0};
    while (*(text += strspn(text, " \t,xX"))) {
        char *end;
        errno = 0;
        long long number = strtoll(text, &end, 10);
        if (end == text || errno || number < 0 || number > INT32_MAX || read.count == LIMIT_MESH)
            return false;
        read.numbers[read.count++] = (int32_t)number;
        text = end;
    }
    if (read.count)
        *out = read;
    return read.count > 0;
}
