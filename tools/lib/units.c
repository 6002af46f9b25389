#include "lib/units.h"

#include "base/compiler.h"
#include "lib/digits.h"
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

typedef struct time_unit {
    const char *name;
    int64_t ns;
} time_unit;

static const time_unit printed_units[] = {{"ns", 1}, {"us", 1000}, {"ms", 1000000}, {"s", NS_PER_SECOND}};
static const time_unit further_units[] = {
    {"", NS_PER_SECOND}, {"m", 60 * NS_PER_SECOND}, {"min", 60 * NS_PER_SECOND}, {"h", 3600 * NS_PER_SECOND}};

units_text units_count(uint64_t count) {
    char digits[DIGITS_ROOM];
    size_t length = (size_t)(digits_unsigned(digits, count) - digits), used = 0;
    units_text result = {{0}};
    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            result.text[used++] = ',';
        result.text[used++] = digits[i];
    }
    return result;
}

units_text units_duration(int64_t ns) {
    size_t unit = COUNT_OF(printed_units) - 1;
    /* What rounds up to the next power of ten is written like that. */
    uint64_t rounded = digits_magnitude(ns) + digits_magnitude(ns) / 1999;
    while (unit && rounded < (uint64_t)printed_units[unit].ns)
        unit--;
    uint64_t whole = rounded / (uint64_t)printed_units[unit].ns;
    int decimals = unit == 0 || whole >= 100 ? 0 : whole >= 10 ? 1 : 2;
    units_text result;
    (void)snprintf(result.text, sizeof result.text, "%.*f %s", decimals,
                   (double)ns / (double)printed_units[unit].ns, printed_units[unit].name);
    return result;
}

units_text units_bytes(uint64_t bytes) {
    static const char *const names[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(names) && bytes >> 10 * (unit + 1))
        unit++;
    units_text result;
    (void)snprintf(result.text, sizeof result.text, "%.*f %s", unit ? 1 : 0,
                   (double)bytes / (double)(UINT64_C(1) << 10 * unit), names[unit]);
    return result;
}

units_text units_share(int64_t part, int64_t whole) {
    units_text result;
    (void)snprintf(result.text, sizeof result.text, "%.1f%%", whole ? 100 * (double)part / (double)whole : 0);
    return result;
}

units_text units_date(int64_t seconds) {
    units_text result;
    time_t moment = (time_t)seconds;
    struct tm local;
    if (!localtime_r(&moment, &local) || !strftime(result.text, sizeof result.text, "%F %T %z", &local))
        (void)snprintf(result.text, sizeof result.text, "%" PRId64 " s after 1970", seconds);
    return result;
}

const char *units_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static int64_t find_unit(const time_unit *units, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(units[i].name, name) == 0)
            return units[i].ns;
    return 0;
}

/* In integers, so that a time copied from `dumpi dump` selects exactly that call. */
bool units_parse_duration(const char *text, int64_t *ns) {
    size_t length = strspn(text, "0123456789."), at = 0;
    int64_t unit = find_unit(printed_units, COUNT_OF(printed_units), text + length);
    if (!unit)
        unit = find_unit(further_units, COUNT_OF(further_units), text + length);
    int64_t total = 0;
    for (; isdigit((unsigned char)text[at]); at++)
        if (__builtin_mul_overflow(total, 10, &total) ||
            __builtin_add_overflow(total, text[at] - '0', &total))
            return false;
    if (!unit || __builtin_mul_overflow(total, unit, &total))
        return false;
    bool has_point = text[at] == '.';
    for (at += has_point; isdigit((unsigned char)text[at]); at++) {
        unit /= 10;
        if (__builtin_add_overflow(total, unit * (text[at] - '0'), &total))
            return false;
    }
    *ns = total;
    return at == length && length > has_point;
}
