/* Keeps text from a trace as text, whatever bytes it holds. */
#ifndef DUMPI_LIB_ESCAPE_H
#define DUMPI_LIB_ESCAPE_H

#include "lib/output.h"

/* For a terminal: control characters, marks that reorder a line and invalid UTF-8 become \n, \t or \xNN. */
void escape_bytes(output *out, const char *text, size_t length);
void escape_plain(output *out, const char *text);
/* The same as a new string, which the caller frees. */
char *escape_copy(const char *text);
/* The same in double quotes, with quotes and backslashes escaped too. */
void escape_quoted(output *out, const char *text, size_t length);

/* A JSON string with its quotes. Each byte of invalid UTF-8 becomes U+FFFD. */
void escape_json(output *out, const char *text, size_t length);

/* A quoted CSV cell, from text that has been through one of the above. What a spreadsheet would take for a
 * formula gets an apostrophe before it. */
void escape_csv(output *out, const char *text, size_t length);

#endif
