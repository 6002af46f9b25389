/* `dumpi convert --to dumpi`. */
#ifndef DUMPI_CONVERT_IMPORT_H
#define DUMPI_CONVERT_IMPORT_H

#include "convert/converter.h"

extern const converter dumpi_converter;

/* Says how to import `path`, if it is another tool's trace. */
void import_advise(const char *path);

#endif
