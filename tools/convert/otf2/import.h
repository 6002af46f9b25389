#ifndef DUMPI_CONVERT_OTF2_IMPORT_H
#define DUMPI_CONVERT_OTF2_IMPORT_H

#include "convert/target.h"

/* Only in a build with OTF2. */
void otf2_import(target *to, const char *anchor);

#endif
