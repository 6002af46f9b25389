/* The sections of a trace in the text of sst-dumpi's dumpi2ascii. */
#ifndef DUMPI_CLASSIC_TEXT_SECTIONS_H
#define DUMPI_CLASSIC_TEXT_SECTIONS_H

#include "classic/text/records.h"

/* Their flags, in the order in which they are printed. */
#define SECTIONS_ALL "HSKFPAX"

/* Prints those whose flags are in `chosen`. Prints the error and returns false if part of the trace cannot be
 * read. */
bool sections_print(const classic_text *to, dumpi_trace *trace, const char *chosen);

#endif
