#ifndef DUMPI_IMPORT_OTF2_H
#define DUMPI_IMPORT_OTF2_H

#include "import/target.h"

/* Only in a build with OTF2. */
void otf2_import(target *to, const char *anchor);

#endif
