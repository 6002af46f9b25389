#ifndef DUMPI_CONVERT_CTF_IMPORT_H
#define DUMPI_CONVERT_CTF_IMPORT_H

#include "convert/target.h"

/* Only in a build with libbabeltrace2. */
void ctf_import(target *to);

#endif
