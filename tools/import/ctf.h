#ifndef DUMPI_IMPORT_CTF_H
#define DUMPI_IMPORT_CTF_H

#include "import/target.h"

/* Only in a build with libbabeltrace2. */
void ctf_import(target *to);

#endif
