/* A C++ function's name as a line of text has room for it. */
#ifndef DUMPI_LIB_SHORT_NAME_H
#define DUMPI_LIB_SHORT_NAME_H

/* Without return type, parameters, qualifiers, ABI tags, anonymous namespaces and long template arguments.
 * What is not understood stays as it is. The caller frees it. */
char *short_name_of(const char *function);

#endif
