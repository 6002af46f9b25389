/* Fits text to the terminal. The texts here have been through escape_plain(). */
#ifndef DUMPI_LIB_WIDTH_H
#define DUMPI_LIB_WIDTH_H

#include "lib/output.h"

/* The columns that a table may take: COLUMNS, or else the width of the terminal on stdout, or else 120. It is
 * never below 40. */
size_t width_of_terminal(void);

/* The columns that a text takes. */
size_t width_of(const char *text);

/* Leaves of a C++ name no template arguments, and no scope but its class. */
void width_simplify(char *name);

/* Writes a name in at most `room` columns, which are at least 4. A C++ name first loses its template
 * arguments and then its outer scopes; after that the middle goes. */
void width_fit(output *out, const char *name, size_t room);

#endif
