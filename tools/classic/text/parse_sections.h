/* Reads the lines of dumpi2ascii's text that are not calls: the inverse of sections.h. */
#ifndef DUMPI_CLASSIC_TEXT_PARSE_SECTIONS_H
#define DUMPI_CLASSIC_TEXT_PARSE_SECTIONS_H

#include "base/arena.h"
#include "classic/text/scanner.h"
#include "container/prologue.h"
#include "lib/memory.h"
#include <dumpi/reader.h>

typedef struct parsed_sections {
    uint8_t version[3];
    prologue head; /* the header and the counters' labels */
    ARRAY_OF(dumpi_property) keyvals;
    ARRAY_OF(dumpi_named_key) names;
    ARRAY_OF(int32_t) sizes;
    bool has_footer;
    uint32_t called[DUMPI_FOOTER_SLOTS], ignored[DUMPI_FOOTER_SLOTS];
    arena memory;
} parsed_sections;

void parse_sections_begin(parsed_sections *found);
void parse_sections_free(parsed_sections *found);

/* Takes the line, or the list, that starts here. False, with the scanner in place, if it is not one of these.
 */
bool parse_section_line(scanner *in, parsed_sections *found);

/* The function with exactly this name, or NULL. */
const dumpi_signature *parse_function_name(span name);

#endif
