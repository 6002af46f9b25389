/* Quantities as people read and write them. */
#ifndef DUMPI_LIB_UNITS_H
#define DUMPI_LIB_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so that `units_count(n).text` can be an argument. */
typedef struct units_text {
    char text[48];
} units_text;

units_text units_count(uint64_t count);              /* "33,597" */
units_text units_duration(int64_t ns);               /* "1.50 ms" */
units_text units_bytes(uint64_t bytes);              /* "1.5 MiB" */
units_text units_date(int64_t seconds);              /* "2026-01-31 14:05:09 +0100", in local time */
units_text units_share(int64_t part, int64_t whole); /* "7.5%", or "0.0%" of nothing */
const char *units_plural(uint64_t count);            /* "s" or "" */

/* Reads "1.5", which is seconds, or a number followed by ns, us, ms, s, m, min or h. */
bool units_parse_duration(const char *text, int64_t *ns);

#endif
