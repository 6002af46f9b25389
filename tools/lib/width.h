/* Fits text to the terminal. The texts here have been through escape_plain(). */
#ifndef DUMPI_LIB_WIDTH_H
#define DUMPI_LIB_WIDTH_H

#include "lib/output.h"

/* The columns that a table may take: COLUMNS, or else the width of the terminal on stdout, or else 120. It is
 * never below 40. */
size_t width_of_terminal(void);

/* The columns that a text takes. */
size_t width_of(const char *text);

/* Leaves of a C++ name no template arguments, and no scope but its class. A file's name before an offset
 * loses its suffixes. */
void width_simplify(char *name);

/* Writes a name in at most `room` columns, which are at least 4. As far as need be it is simplified, then
 * loses its file and its class, and then its middle. */
void width_fit(output *out, const char *name, size_t room);

#endif
