#include "analysis/compare/tolerances.h"

const char *const TOLERANCE_NAMES[LIMITED_QUANTITIES] = {
    [OF_TIME] = "time", [OF_CALLS] = "calls", [OF_BYTES] = "bytes"};

/* Returns where the item ends, or NULL. */
static const char *parse_item(tolerances *limits, const char *text) {
    enum { USUAL_TIME_PERCENT = 10 };
    size_t length = strcspn(text, ":,");
    quantity which = 0;
    while ((int)which < LIMITED_QUANTITIES &&
           (strlen(TOLERANCE_NAMES[which]) != length || memcmp(TOLERANCE_NAMES[which], text, length) != 0))
        which++;
    if ((int)which == LIMITED_QUANTITIES || limits->is_set[which])
        return NULL;
    limits->is_set[which] = true;
    limits->percent[which] = which == OF_TIME ? USUAL_TIME_PERCENT : 0;
    if (text[length] != ':')
        return text + length;
    const char *number = text + length + 1, *sign = number + strspn(number, "0123456789.");
    char *end;
    limits->percent[which] = strtod(number, &end);
    return sign > number && end == sign && *sign == '%' ? sign + 1 : NULL;
}

bool tolerances_parse(tolerances *limits, const char *text) {
    while ((text = parse_item(limits, text)) && *text == ',')
        text++;
    return text && !*text;
}
