/* Turns the reader's matches into the ranks that each awaited operation needs. */
#ifndef DUMPI_INSPECT_HANG_NEEDS_H
#define DUMPI_INSPECT_HANG_NEEDS_H

#include "inspect/hang/model.h"

void needs_find(job *whole);

#endif
