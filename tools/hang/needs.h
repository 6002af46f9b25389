/* Turns the reader's matches into the ranks that each awaited operation needs. */
#ifndef DUMPI_HANG_NEEDS_H
#define DUMPI_HANG_NEEDS_H

#include "hang/model.h"

void needs_find(job *whole);

#endif
