/* The selected calls of a run as lines, rank after rank, made on several threads. */
#ifndef DUMPI_PRINT_LISTING_H
#define DUMPI_PRINT_LISTING_H

#include "frame/tour.h"
#include "print/line.h"

/* The tour has been surveyed. It stops when a write fails. */
void listing_print(output *out, tour *in, line_format format, bool calendar);

#endif
