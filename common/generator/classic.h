/* The generator's outputs for sst-dumpi's API, and the names that it gives to calls. */
#ifndef DUMPI_GENERATOR_CLASSIC_H
#define DUMPI_GENERATOR_CLASSIC_H

#include "model.h"

void emit_classic_headers(const schema *all, const char *directory);

#endif
